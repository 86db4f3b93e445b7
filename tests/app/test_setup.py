"""What ./dev chooses to install with, on systems that are made up of stand-ins for their programs."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class System:
    def __init__(self, home):
        self.home = home
        self.env = {"HOME": str(home), "PATH": str(home / "bin"), "ROOT": str(ROOT)}
        (home / "bin").mkdir()
        for name in ("cat", "cp", "echo", "env", "flock", "head", "id", "mkdir", "rm", "sed", "xargs"):
            (home / "bin" / name).symlink_to(shutil.which(name))

    def add(self, name, body):
        program = self.home / name
        program.write_text(f"#!/bin/sh\n{body}\n")
        program.chmod(0o755)

    def add_apt(self, *, is_installed, offers_all):
        self.add("bin/dpkg-query", "echo installed" if is_installed else "exit 1")
        self.add("bin/apt-get", f'[ "$1" = satisfy ] && exit {0 if offers_all else 100}; echo lists')

    def call(self, commands, status=0):
        script = f'set -euo pipefail; source "$ROOT/packaging/setup.sh"; {commands}'
        command = [shutil.which("bash"), "-c", script]
        result = subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        return result.stdout.strip(), result.stderr


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


@pytest.mark.parametrize(
    ("apt", "has_root", "installer", "reason"),
    [
        (None, True, "conda", "has no apt"),
        ({"is_installed": False, "offers_all": True}, True, "apt", ""),
        ({"is_installed": True, "offers_all": True}, False, "apt", ""),
        ({"is_installed": False, "offers_all": True}, False, "conda", "need root"),
        ({"is_installed": False, "offers_all": False}, True, "conda", "does not offer all"),
    ],
)
def test_the_installer_is_chosen_by_what_the_system_offers(system, apt, has_root, installer, reason):
    if apt:
        system.add_apt(**apt)
    chosen, said = system.call(f"can_be_root() {{ {str(has_root).lower()}; }}; choose_installer; echo $INSTALLER")
    assert chosen == installer
    assert reason in said if reason else not said


def test_without_conda_the_user_is_told_how_to_get_it(system):
    assert "-o ~/.local/bin/micromamba" in system.call("set_up_to_run", status=1)[1]
    (system.home / ".local/bin").mkdir(parents=True)
    system.add(".local/bin/micromamba", "")
    assert system.call("find_conda")[0] == str(system.home / ".local/bin/micromamba")


def test_a_refused_sudo_points_to_conda_which_is_then_kept(system):
    system.add_apt(is_installed=False, offers_all=True)
    refused = "can_be_root() { true; }; as_root() { false; }"
    assert "GFNPROF_SETUP=conda" in system.call(f"{refused}; set_up_to_run", status=1)[1]
    system.add("bin/micromamba", 'mkdir "$4"')
    assert system.call(f"{refused}; make_conda_environment build; choose_installer; echo $INSTALLER")[0] == "conda"


@pytest.mark.parametrize("installer", ["apt", "conda"])
def test_the_build_does_not_see_an_active_environment(system, installer):
    names = ("CONDA_PREFIX", "CMAKE_PREFIX_PATH", "CXX", "CPATH", "LD_LIBRARY_PATH", "PYTHONPATH")
    system.env |= dict.fromkeys(names, "/miniconda") | {"PATH": f"/miniconda/bin:{system.env['PATH']}"}
    seen = system.call(f"INSTALLER={installer}; in_toolchain env")[0]
    assert "/miniconda" not in seen
    assert ("gfnprof/conda/build/bin:" in seen) == (installer == "conda")


@pytest.mark.parametrize(
    ("cores", "gigabytes", "wish", "jobs"),
    [(8, 64, "", 8), (8, 7, "", 3), (8, 1, "", 1), (128, 512, "", 16), (128, 512, "40", 40)],
)
def test_compilers_are_as_many_as_the_cores_and_the_memory_allow(system, cores, gigabytes, wish, jobs):
    system.env |= {"CMAKE_BUILD_PARALLEL_LEVEL": wish, "OMP_NUM_THREADS": "1"}
    system.add("bin/nproc", f"echo ${{OMP_NUM_THREADS:-{cores}}}")
    meminfo = f"MemFree:    100 kB\nMemAvailable:   {gigabytes * 2**20} kB"
    assert system.call(f"""sed() {{ command sed "$1" "$2" <<<'{meminfo}'; }}; build_jobs""")[0] == str(jobs)


def test_a_package_on_the_python_path_does_not_count_as_installed(system):
    module = system.home / "module/torch-2.10.0.dist-info"
    module.mkdir(parents=True)
    (module / "METADATA").write_text("Metadata-Version: 2.1\nName: torch\nVersion: 2.10.0\n")
    (system.home / "packaging").mkdir()
    (system.home / "packaging/wanted.txt").write_text("torch==2.10.0\n")
    for name in ("sha256sum", "touch"):
        (system.home / "bin" / name).symlink_to(shutil.which(name))
    system.env |= {"BASE_PYTHON": sys.executable, "PYTHONPATH": str(module.parent), "PIP_NO_INDEX": "1"}
    said = system.call("ROOT=$HOME; install_requirements wanted.txt", status=1)[1]
    assert "No matching distribution found for torch" in said


@pytest.mark.parametrize("program", ["bin/micromamba", "bin/mamba", "bin/conda", "named-by-a-variable"])
def test_an_environment_is_made_once_and_again_after_a_failure(system, program):
    system.env["CONDA_EXE"] = str(system.home / "named-by-a-variable")
    system.add(program, 'mkdir "$4"; exit 3')
    system.call("make_conda_environment tools", status=3)
    system.add(program, 'mkdir "$4" && echo "$@"')
    assert "--override-channels --channel conda-forge" in system.call("make_conda_environment tools")[0]
    assert system.call("make_conda_environment tools") == ("", "")


@pytest.mark.skipif(Path("/proc/driver/nvidia").exists(), reason="this machine's driver cannot be hidden")
@pytest.mark.parametrize(
    ("has_driver", "wish", "has_cuda"),
    [(False, "", False), (True, "", True), (False, "on", True), (True, "off", False)],
)
def test_cuda_is_downloaded_only_for_a_driver_or_on_request(system, has_driver, wish, has_cuda):
    system.add_apt(is_installed=True, offers_all=True)
    system.env["GFNPROF_CUDA"] = wish
    if has_driver:
        system.add("bin/nvidia-smi", "")
    asked = system.call('install_requirements() { echo "$@"; }; set_up_to_run')[0].split()
    assert ("--no-deps" not in asked) == has_cuda
    assert asked[0] == ("requirements.txt" if has_cuda else "requirements-cpu.txt")


@pytest.mark.parametrize("variable", ["GFNPROF_SETUP", "GFNPROF_CUDA"])
def test_a_wrong_setting_is_named(system, variable):
    system.add_apt(is_installed=True, offers_all=True)
    system.env[variable] = "yes"
    assert f"{variable} is 'yes', and must be" in system.call("set_up_to_run", status=1)[1]
