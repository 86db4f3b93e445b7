"""What format version 1 stored must open in every later gfnprof. The fixtures are never to be changed."""

import json
import os
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures" / "v1"
STORED = {run["id"]: run for run in json.loads((FIXTURES / "result.json").read_text())["runs"]}


def assert_holds(now, then, path=""):
    """Later versions may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{path}.{key}")
    elif isinstance(then, list):
        for item, value in zip(now, then, strict=True):
            assert_holds(item, value, path)
    else:
        assert now == (pytest.approx(then, rel=1e-12) if isinstance(then, float) else then), path


@pytest.fixture
def library(gfnprof):
    shutil.copytree(FIXTURES / "library", gfnprof.library)
    return gfnprof


def test_the_library_opens_whole(library):
    assert {run["id"] for run in library.runs("list")} == set(STORED)
    assert_holds(library.runs("export " + " ".join(STORED)), list(STORED.values()))
    operators = json.loads(library.call("trace pair-2 --json -")[0])["operators"]
    assert {row["name"] for row in operators} == {row["name"] for row in STORED["pair-2"]["profile"]["operators"]}


def test_the_result_opens_whole(gfnprof):
    assert_holds(gfnprof.runs(f"export '{FIXTURES}/result.json'"), list(STORED.values()))


def test_the_bundle_imports_with_its_traces(gfnprof):
    gfnprof.call(f"import '{FIXTURES}/bundle.zip'")
    assert_holds(gfnprof.runs("export " + " ".join(STORED)), list(STORED.values()))
    assert "fused::adam" in gfnprof.call("trace pair-2 --top 100")[0]


def test_the_configuration_makes_the_same_cases(gfnprof):
    runs = gfnprof.runs(f"run --config '{FIXTURES}/sweep.json'")
    assert_holds([run["config"] for run in runs], [STORED[name]["config"] for name in ("pair-1", "pair-2")])


def test_the_checkpoint_resumes(library):
    (run,) = library.runs("run --run-id cut")
    assert (run["status"], run["resumes"][0]["iteration"]) == ("completed", 4)
    assert run["timed"]["ms"][:4] == STORED["cut"]["timed"]["ms"][:4]
    # Rounding differs between machines.
    assert run["timed"]["loss"] == pytest.approx(json.loads((FIXTURES / "uncut-losses.json").read_text()), rel=1e-3)


@pytest.mark.skipif(os.environ.get("GFNPROF_GUI") == "0", reason="needs Qt")
def test_the_result_can_be_drawn(gfnprof):
    gfnprof.call(f"export '{FIXTURES}/result.json' --out old.svg")
    assert "Ours, é" in (gfnprof.home / "old.svg").read_text()
