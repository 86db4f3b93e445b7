"""The guards of ./dev package, whose packages ./dev try-package tries."""

import json
import subprocess
import tarfile
from pathlib import Path

import pytest

from conda_environment import Environment, PackagingError, check_glibc, relocate


def environment_with(prefix, licence):
    (prefix / "conda-meta").mkdir()
    (prefix / "cache/info/licenses").mkdir(parents=True)
    (prefix / "cache/info/licenses/COPYING").write_text("Its terms")
    (prefix / "cache/info/recipe").mkdir()
    (prefix / "cache/info/recipe/meta.yaml").touch()
    (prefix / "libsum.so").touch()
    record = {"name": "sum", "version": "1.2", "build": "h0", "license": licence, "files": ["libsum.so"]}
    (prefix / "conda-meta/sum.json").write_text(json.dumps(record | {"link": {"source": str(prefix / "cache")}}))
    return Environment(prefix)


@pytest.mark.parametrize(
    "licence", ["LicenseRef-IntelSimplifiedSoftwareOct2022", "LicenseRef-NVIDIA-End-User-License-Agreement"]
)
def test_a_library_that_is_not_free_is_refused(tmp_path, licence):
    with pytest.raises(PackagingError, match=f"sum is under {licence}"):
        environment_with(tmp_path, licence).copy("libsum.so", tmp_path / "out/libsum.so")
    assert not (tmp_path / "out").exists()


def test_a_library_brings_its_licence_and_its_recipe(tmp_path):
    environment = environment_with(tmp_path, "MIT")
    environment.copy("libsum.so", tmp_path / "out/libsum.so")
    environment.write_licences(tmp_path / "licences")
    assert (tmp_path / "licences/sum-1.2/COPYING").read_text() == "Its terms"
    with tarfile.open(tmp_path / "licences/sum-1.2/recipe.tar.gz") as archive:
        assert "recipe/meta.yaml" in archive.getnames()


def test_a_library_that_needs_a_newer_glibc_is_refused(tmp_path):
    """Against a glibc of its own, so that the system's does not matter."""
    (tmp_path / "c.c").write_text("void old(void) {} void recent(void) {}")
    (tmp_path / "versions").write_text("GLIBC_2.28 { old; }; GLIBC_2.29 { recent; };")
    compiler = ["cc", "-shared", "-fPIC", "-nostdlib"]
    subprocess.run([*compiler, "c.c", "-Wl,--version-script=versions", "-o", "c.so"], cwd=tmp_path, check=True)
    for name in ("old", "recent"):
        (tmp_path / "user.c").write_text(f"void {name}(void); void use(void) {{ {name}(); }}")
        subprocess.run([*compiler, "user.c", "c.so", "-o", name], cwd=tmp_path, check=True)
    check_glibc(tmp_path / "old")
    with pytest.raises(PackagingError, match=r"needs glibc 2\.29"):
        check_glibc(tmp_path / "recent")


def test_a_path_into_the_environment_becomes_the_system_s_and_keeps_its_room():
    assert relocate(b"a\0/my/conda/share/X11\0b", Path("/my/conda")) == b"a\0/usr/share/X11\0\0\0\0\0\0b"
