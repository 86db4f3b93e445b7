"""What is installed, the man page, completion, and the checks of includes and by clang-tidy."""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"


def test_an_installed_tree_trains_wherever_it_is_moved(gfnprof, build):
    subprocess.run(["cmake", "--install", build, "--prefix", gfnprof.home / "first"], check=True)
    tree = (gfnprof.home / "first").rename(gfnprof.home / "my tools é")
    gfnprof.path = tree / "bin/gfnprof"
    (run,) = gfnprof.runs("run --device cpu --compile step --isolate --test-run")
    assert run["status"] == "completed"
    needed = subprocess.check_output(["ldd", tree / "lib/gfnprof/libgfnprof_native.so"], text=True)
    assert f"libtorch_cpu.so => {tree}" in needed
    assert "site-packages" not in needed
    (run,) = gfnprof.runs(f"run --device cpu --env line --backend torchgfn --python '{sys.executable}' --test-run")
    assert run["status"] == "completed"


@pytest.mark.parametrize("command", ["run", "list", "compare", "export", "trace", "edit", "send", "setup-python"])
def test_the_man_page_has_every_flag_of_the_help(gfnprof, build, command):
    page = gzip.decompress((build / "gfnprof.1.gz").read_bytes()).decode().replace("\\-", "-")
    section = page.split(f"gfnprof {command}\n")[1].split("\n.SS")[0]
    flags = set(re.findall(r"^  (--[\w-]+)", gfnprof.call(f"{command} --help")[0], re.MULTILINE))
    assert "--library" in flags
    assert flags <= set(re.findall(r"--[\w-]+", section))
    assert "serve-case" not in page


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ex", ["export"]),
        ("run --batch", ["--batch-size"]),
        ("run --env line bitseq_m", ["bitseq_mlp"]),
        ("run --debug ''", ["off", "on"]),
        ("export --figure sp", ["speedup"]),
        ("export --out ''", []),
        ("compare --noise 3 m", [r"my\ \$run"]),
    ],
)
def test_bash_completes(gfnprof, line, offered):
    (gfnprof.library / "my $run").mkdir(parents=True)
    (gfnprof.library / "my $run/events.jsonl").touch()
    script = f"""source "$0"; COMP_WORDS=(gfnprof {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _gfnprof
                 for word in "${{COMPREPLY[@]}}"; do echo "$word"; done"""
    env = gfnprof.env | {"PATH": f"{gfnprof.path.parent}:{os.environ['PATH']}"}
    command = ["bash", "-c", script, PACKAGING / "completions/gfnprof.bash"]
    assert subprocess.check_output(command, env=env, text=True).splitlines() == offered


def test_an_include_in_the_wrong_direction_is_found(tmp_path):
    (tmp_path / "engine/record").mkdir(parents=True)
    (tmp_path / "engine/record/a.h").write_text('#include "config/b.h"\n#include "sweep/c.h"\n#include <QString>\n')
    result = subprocess.run([sys.executable, PACKAGING / "layers.py", tmp_path], capture_output=True, check=False)
    assert result.returncode == 1
    assert result.stderr.decode().splitlines() == [
        "engine/record/a.h:2: record may not include sweep",
        "engine/record/a.h:3: record may not include Qt",
    ]


@pytest.mark.parametrize(
    ("folder", "header", "is_allowed"),
    [
        ("base", '"config/a.h"', False),
        ("trace", '"config/a.h"', False),
        ("record", '"library/a.h"', False),
        ("fused", '"gfn/a.h"', True),
        ("fused", '"workers/a.h"', False),
        ("backends", "<ATen/ATen.h>", False),
        ("native", '"backends/a.h"', True),
        ("sweep", '"native/a.h"', False),
        ("sweep", '"compare/a.h"', True),
        ("unheard_of", '"base/a.h"', False),
    ],
)
def test_the_layout_is_enforced(tmp_path, folder, header, is_allowed):
    (tmp_path / "engine" / folder).mkdir(parents=True)
    (tmp_path / "engine" / folder / "a.h").write_text(f"#include {header}\n")
    result = subprocess.run([sys.executable, PACKAGING / "layers.py", tmp_path], capture_output=True, check=False)
    assert (result.returncode == 0) == is_allowed


def test_clang_tidy_names_the_file_of_a_batch_that_has_a_fault(tmp_path):
    """This check skips a file that is only included, as those of a unity build are."""
    (tmp_path / ".clang-tidy").write_text((PACKAGING.parent / ".clang-tidy").read_text())
    (tmp_path / "a.cpp").write_text("#include <cstddef>\n")
    (tmp_path / "b.cpp").write_text("#include <vector>\nusing std::vector;\n")
    build = tmp_path / "build"
    (build / "Unity").mkdir(parents=True)
    (build / "Unity/all.cxx").write_text(f'#include "{tmp_path}/a.cpp"\n#include "{tmp_path}/b.cpp"\n')
    entry = {"directory": str(build), "command": "c++ -o all.o -c Unity/all.cxx", "file": f"{build}/Unity/all.cxx"}
    (build / "compile_commands.json").write_text(json.dumps([entry]))
    command = [sys.executable, PACKAGING / "tidy.py", build, tmp_path / "passed"]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for _ in range(2):
        result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert result.returncode == 1
        assert f"{tmp_path}/b.cpp:2:12: error: using decl 'vector' is unused" in result.stdout
    (tmp_path / "b.cpp").write_text("#include <cstddef>\n")
    assert subprocess.run(command, env=env, check=False).returncode == 0
