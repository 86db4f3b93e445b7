"""Makes offline-pack/, and an archive of it with the source. It runs on Debian 12, with a network."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import contents
from contents import PACK, ROOT, OfflineError

ARCHIVE = ROOT / "build/gfnprof-offline.tar.gz"
SYSTEM_HEADERS = Path("/usr/include")
PLATFORMS = ["manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64", "manylinux2010_x86_64"]
# Never imported: the packages' own tests, NumPy's files for compiling against it, and a program for chip design.
UNUSED = ["numpy/**/tests", "numpy/**/*.a", "numpy/**/*.pyi", "gfn/gym/helpers/chip_design/plc_wrapper_main"]


def say(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


def call(*command: str | Path, folder: Path = ROOT, stdin: str = "") -> str:
    result = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise OfflineError(f"{' '.join(map(str, command))} failed:\n{result.stderr.strip()}")
    return result.stdout


def copy_matches(source: Path, patterns: Iterable[str], target: Path) -> None:
    for pattern in patterns:
        files = [file for file in source.glob(pattern) if file.is_file()]
        if not files:
            raise OfflineError(f"{source} has no file {pattern}.")
        for file in files:
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def source_options(folder: Path) -> list[str]:
    """Has apt read the source packages of the system's mirrors, with lists of its own, so that it needs no root."""
    fields = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main"
    mirrors = call("apt-get", "indextargets", "--no-release-info", "--format", fields, "Component: main")
    (folder / "lists/partial").mkdir(parents=True)
    lines = dict.fromkeys(re.findall(r".* bookworm(?:-updates|-security)? main\n", mirrors))
    (folder / "sources.list").write_text("".join(lines))
    settings = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none", "State::Lists": "lists", "Cache": "."}
    options = [f"-oDir::{key}={folder / name}" for key, name in settings.items()]
    call("apt-get", *options, "update", "--error-on=any")
    return options


def fetch_source(name: str, options: list[str], folder: Path) -> Path:
    """Unpacks the newest version that the mirror has, with Debian's patches."""
    folder.mkdir()
    download = ["apt-get", *options, "source", "--only-source", "--download-only"]
    try:
        call(*download, name, folder=folder)
    except OfflineError:
        say(f"the newest source of {name} could not be fetched, so that of the last point release is taken")
        shutil.rmtree(folder)
        folder.mkdir()
        listed = call("apt-cache", *options, "madison", name)
        released = re.search(r"\| *(\S+) \| \S+ bookworm/main Sources", listed)
        if released is None:
            raise
        call(*download, f"{name}={released[1]}", folder=folder)
    (description,) = folder.glob("*.dsc")
    call("dpkg-source", "--extract", description, folder / "tree")
    return folder / "tree"


def boost_headers(wanted: Iterable[str], include: Path) -> set[str]:
    """Follows every branch of #if, since compilers take different ones. Some folders are included through macros."""
    computed = ("boost/config", "boost/mpl", "boost/preprocessor")
    waiting = [*wanted, *(str(file.relative_to(include)) for name in computed for file in (include / name).rglob("*"))]
    found: set[str] = set()
    while waiting:
        name = waiting.pop()
        if name not in found and (include / name).is_file():
            found.add(name)
            waiting += re.findall(r'[<"](boost/[\w/]+\.[hi]p*)[>"]', (include / name).read_text(errors="replace"))
    return found


def add_libraries(target: Path, scratch: Path) -> dict[str, str]:
    """Returns their versions."""
    versions = {}
    (target / "licenses").mkdir(parents=True)
    options = source_options(scratch / "apt")
    for name, patterns in contents.COMPILED.items():
        tree = fetch_source(name, options, scratch / name)
        copy_matches(tree, patterns, target / name)
        folder, headers = contents.PUBLIC_HEADERS[name]
        copy_matches(tree / folder, headers, target / "include")
        shutil.copyfile(tree / "debian/copyright", target / "licenses" / name)
        versions[name] = call("dpkg-parsechangelog", "--show-field", "Version", folder=tree).strip()
    copy_matches(SYSTEM_HEADERS, (f"{folder}/**/*" for folder in contents.HEADERS_ONLY.values()), target / "include")
    wanted = contents.boost_includes()
    copy_matches(SYSTEM_HEADERS, {*wanted, *boost_headers(wanted, SYSTEM_HEADERS)}, target / "include")
    for name in [*contents.HEADERS_ONLY, "libboost1.74-dev"]:
        shutil.copyfile(f"/usr/share/doc/{name}/copyright", target / "licenses" / name)
        versions[name] = call("dpkg-query", "--show", "--showformat=${Version}", name)
    return versions


def install(requirements: list[str], python: str, target: Path) -> None:
    flags = ["--no-deps", "--no-compile", "--only-binary=:all:", "--python-version", python]
    flags += [f"--platform={platform}" for platform in PLATFORMS]
    call(sys.executable, "-m", "pip", "install", *flags, "--target", target, *requirements)
    for unused in [path for pattern in UNUSED for path in target.glob(pattern)]:
        if unused.is_dir():
            shutil.rmtree(unused)
        else:
            unused.unlink(missing_ok=True)


def link_duplicates(folder: Path) -> None:
    """Most files are the same for every Python, and tar stores a linked file once."""
    first: dict[tuple[bytes, int], Path] = {}
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        original = first.setdefault((hashlib.sha256(file.read_bytes()).digest(), file.stat().st_mode), file)
        if original != file:
            file.unlink()
            os.link(original, file)


def add_python_packages(target: Path) -> None:
    for python, numpy in contents.NUMPY.items():
        install(contents.requirements(), python, target / python / "packages")
        install([contents.pinned(numpy)], python, target / python / "numpy")
    link_duplicates(target)


def compress(folder: Path, archive: Path) -> None:
    """Files of one name lie together, so that xz finds what the builds for each Python have in common."""
    files = sorted((path for path in folder.rglob("*") if path.is_file()), key=lambda path: (path.name, path))
    names = "\0".join(str(file.relative_to(folder)) for file in files)
    packer = "--use-compress-program=xz --x86 --lzma2=preset=6,dict=48MiB"
    call("tar", "-cf", archive, packer, "--owner=0", "--group=0", "--null", "-T", "-", folder=folder, stdin=names)


def make_pack() -> None:
    """The manifest is written last, so an interrupted pack is not taken for a whole one."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        say("fetching the libraries' sources")
        versions = add_libraries(scratch / "pack/libraries", scratch)
        say("fetching packages for Python " + ", ".join(contents.PYTHONS))
        add_python_packages(scratch / "pack/python")
        say("compressing")
        shutil.rmtree(PACK, ignore_errors=True)
        PACK.mkdir()
        compress(scratch / "pack", PACK / "pack.tar.xz")
    digest = hashlib.sha256((PACK / "pack.tar.xz").read_bytes()).hexdigest()
    manifest = {"sha256": digest, "holds": contents.needs(), "versions": versions}
    (PACK / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")


def make_archive() -> None:
    """It has the working tree as it is, without what git ignores."""
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    names = [name for name in listed if name and os.path.lexists(ROOT / name)]
    ARCHIVE.parent.mkdir(exist_ok=True)
    flags = ["--owner=0", "--group=0", "--transform=s,^,gfnprof-offline/,S", "--null", "-T", "-"]
    call("tar", "-czf", ARCHIVE, *flags, stdin="\0".join([*names, PACK.name]))
    size = ARCHIVE.stat().st_size
    if size >= contents.LIMIT_BYTES:
        ARCHIVE.unlink()
        raise OfflineError(
            f"the archive came to {size / 1e6:.1f} MB, and the limit is {contents.LIMIT_BYTES / 1e6:.0f} MB. "
            "It takes every file that git does not ignore, so look for large ones in `git status`."
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev offline-pack", description=__doc__)
    parser.add_argument("--refresh", action="store_true", help="fetch everything again, even if the pack is up to date")
    if parser.parse_args().refresh or contents.why_pack_is_unusable(PACK):
        make_pack()
    make_archive()
    print(f"{sum(file.stat().st_size for file in PACK.iterdir()) / 1e6:.1f} MB  {PACK}")
    print(f"{ARCHIVE.stat().st_size / 1e6:.1f} MB  {ARCHIVE}, which has the source too")


if __name__ == "__main__":
    try:
        main()
    except OfflineError as error:
        sys.exit(f"dev: {error}")
