"""make_packages.py BUILD CONDA OUT: makes the packages in OUT, of a build in the environments of ./dev package."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from conda_environment import OLDEST_GLIBC, Environment, PackagingError, patchelf

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PRIVATE = "lib/gfnprof"
LICENCES = "share/doc/gfnprof/licenses"
SUMMARY = "A profiler for GFlowNet training"
PROGRAMS = ["gfnprof", "gfnprof-headless", "gfnprof-guard"]
MODULES = ["libgfnprof_native.so", "libgfnprof_cuda_graphs.so"]
# The OpenMP runtime must be the one that LibTorch uses.
OF_TORCH = ["libc10.so", "libc10_cuda.so", "libtorch_cpu.so", "libtorch_cuda.so", "libgomp.so.1"]
COMPILED_IN = ["cereal", "cli11", "libboost-headers", "nlohmann_json"]
PLUGINS = [
    "platforms/libqoffscreen.so",
    "platforms/libqwayland-generic.so",
    "platforms/libqxcb.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "wayland-decoration-client/libbradient.so",
    "wayland-shell-integration/libxdg-shell.so",
]
FONTS = ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSans-Oblique.ttf", "DejaVuSansMono.ttf"]


def call(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def install_without_torch(build: Path, environment: Environment, tree: Path) -> None:
    """The installed tree, with all that it needs but glibc and LibTorch."""
    call("cmake", "--install", build, "--prefix", tree, "--component", "Unspecified", "--strip")
    private = tree / PRIVATE
    for program in PROGRAMS:
        # As RPATH, so that the modules of a cluster cannot put another Qt or libstdc++ first.
        patchelf("--force-rpath", "--set-rpath", "$ORIGIN/lib", private / program)
    plugins = [
        environment.copy_binary(f"lib/qt6/plugins/{name}", private / "plugins" / name, "$ORIGIN/../../lib")
        for name in PLUGINS
    ]
    environment.copy_libraries([*plugins, *(private / name for name in PROGRAMS + MODULES)], private / "lib", OF_TORCH)
    for name in FONTS:
        environment.copy(f"fonts/{name}", private / "fonts" / name)
    for name in ("fonts.conf", "qt.conf"):
        shutil.copy(HERE / name, private)
    # FreeType's licence is not in the package that has its library.
    environment.use(*COMPILED_IN, "freetype")
    environment.write_licences(tree / LICENCES)


def make_desktop_wheel(tree: Path, version: str, scratch: Path, out: Path) -> None:
    package, info = scratch / "gfnprof_desktop", scratch / f"gfnprof_desktop-{version}.dist-info"
    for folder in (PRIVATE, "share/doc"):
        shutil.copytree(tree / folder, package / folder)
    shutil.copytree(tree / "share/man", scratch / f"gfnprof_desktop-{version}.data/data/share/man")
    shutil.copy(HERE / "launcher.py", package / "__init__.py")
    for module in MODULES:
        patchelf("--force-rpath", "--set-rpath", "$ORIGIN/../../../torch/lib:$ORIGIN/lib", package / PRIVATE / module)

    (torch,) = re.findall(r"^torch==\S+", (ROOT / "packaging/requirements.txt").read_text(), re.MULTILINE)
    (info / "licenses").mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", info / "licenses")
    (info / "METADATA").write_text(
        f"Metadata-Version: 2.4\nName: gfnprof_desktop\nVersion: {version}\nSummary: {SUMMARY}\n"
        f"License-Expression: GPL-3.0-or-later\nLicense-File: LICENSE\n"
        f"Requires-Python: >=3.10,<3.15\nRequires-Dist: {torch}\n"
    )
    tag = "py3-none-manylinux_{}_{}_x86_64".format(*OLDEST_GLIBC)
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: gfnprof\nRoot-Is-Purelib: false\nTag: {tag}\n")
    (info / "entry_points.txt").write_text("[console_scripts]\ngfnprof = gfnprof_desktop:main\n")
    call(sys.executable, "-m", "wheel", "pack", scratch, "--dest-dir", out)


def add_free_torch(environment: Environment, tree: Path) -> None:
    private = tree / PRIVATE
    native = private / MODULES[0]
    environment.copy_libraries([native], private / "torch", [file.name for file in (private / "lib").iterdir()])
    for library in (private / "torch").iterdir():
        if not library.is_symlink():
            patchelf("--force-rpath", "--set-rpath", "$ORIGIN:$ORIGIN/../lib", library)
    for module in MODULES:
        # As RUNPATH, so that LD_LIBRARY_PATH can put a LibTorch with CUDA first.
        patchelf("--remove-rpath", private / module)
        patchelf("--set-rpath", "$ORIGIN/torch:$ORIGIN/lib", private / module)
    # The module was linked against PyTorch's wheel.
    linked = subprocess.check_output(["ldd", "-r", native], text=True, stderr=subprocess.STDOUT)
    if lacking := re.findall(r".*(?:undefined symbol|not found).*", linked):
        raise PackagingError("conda-forge's LibTorch does not serve the native module:\n" + "\n".join(lacking))
    environment.write_licences(tree / LICENCES)


def make_deb_and_tarball(tree: Path, version: str, scratch: Path, out: Path) -> None:
    settings = {
        "INSTALLED_DIRECTORIES": f"{tree};.",
        "PACKAGE_NAME": "gfnprof",
        "PACKAGE_VERSION": version,
        "PACKAGE_FILE_NAME": f"gfnprof-{version}-linux-x86_64",
        "PACKAGE_CONTACT": "The gfnprof authors",
        "PACKAGE_DESCRIPTION_SUMMARY": SUMMARY,
        "PACKAGE_DESCRIPTION": "It times, profiles and compares GFlowNet training, opens any trace of\n"
        "PyTorch's profiler, and exports figures and tables.",
        "DEBIAN_FILE_NAME": "DEB-DEFAULT",
        "DEBIAN_PACKAGE_ARCHITECTURE": "amd64",
        "DEBIAN_PACKAGE_SECTION": "devel",
        "DEBIAN_PACKAGE_DEPENDS": "libc6 (>= {}.{})".format(*OLDEST_GLIBC),
        "DEBIAN_PACKAGE_RECOMMENDS": "python3-venv, python3-dev, g++, git",
    }
    scratch.mkdir()
    config = scratch / "CPackConfig.cmake"
    config.write_text("".join(f"set(CPACK_{key} [=[{value}]=])\n" for key, value in settings.items()))
    call("cpack", "--config", config, "-G", "DEB;TGZ", "-B", scratch)
    for package in scratch.glob("gfnprof*"):
        shutil.move(package, out)


def make_client_wheel(scratch: Path, out: Path) -> None:
    # From a copy, since setuptools leaves files in the folder that it builds.
    shutil.copytree(ROOT / "resources/python", scratch)
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", out, scratch)


def main(build: Path, conda: Path, out: Path) -> None:
    (version,) = re.findall(r"^CMAKE_PROJECT_VERSION:STATIC=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=build) as folder:
        scratch = Path(folder)
        tree = scratch / "tree"
        install_without_torch(build, Environment(conda / "build"), tree)
        make_desktop_wheel(tree, version, scratch / "wheel", out)
        add_free_torch(Environment(conda / "libtorch"), tree)
        make_deb_and_tarball(tree, version, scratch / "cpack", out)
        make_client_wheel(scratch / "client", out)


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[1:]))
    except (PackagingError, subprocess.CalledProcessError) as error:
        sys.exit(f"dev: {error}")
