"""Keeping runs: notes, deleting, bundles, sweep files, and writers that share a library."""

import json
import zipfile

import pytest

RUN = "run --device cpu --env line --compile step --warmup-iters 1 --n-iterations 4"


def ids(gfnprof, arguments="", status=0):
    return [run["id"] for run in gfnprof.runs(f"list {arguments}", status)]


def test_runs_are_named_tagged_and_found(gfnprof):
    first, second = (run["id"] for run in gfnprof.runs(f"{RUN} --loss tb db"))
    gfnprof.call(f"edit {first} {second} --tag paper '#draft'")
    gfnprof.call(f"edit {first} --name 'Ours é' --note 'after the Fix' --untag draft")
    listed = gfnprof.runs("list")[0]
    assert [listed[key] for key in ("name", "tags", "note")] == ["Ours é", ["paper"], "after the Fix"]
    assert ids(gfnprof, "--search '#paper'") == [first, second]
    assert ids(gfnprof, "--search 'fix LINE'") == [first]
    assert ids(gfnprof, "--search '#draft'") == [second]
    assert json.loads(gfnprof.call(f"compare {first} {second} --json -")[0])["comparisons"][0]["baseline"] == "Ours é"


def test_deleting_can_be_undone(gfnprof):
    (run,) = gfnprof.runs(RUN)
    gfnprof.call(f"delete {run['id']}")
    assert ids(gfnprof) == []
    gfnprof.call(f"delete --undo {run['id']}")
    assert gfnprof.runs(f"export {run['id']}") == [run]
    for name in ("..", ".deleted", f"{run['id']}/.."):
        assert "no run" in gfnprof.call(f"delete {name}", status=1)[1]


def test_a_bundle_brings_a_colleague_the_runs_and_their_traces(gfnprof):
    names = " ".join(run["id"] for run in gfnprof.runs(f"{RUN} --loss tb db --profile"))
    gfnprof.call(f"edit {names} --tag shared")
    gfnprof.call(f"export {names} --out 'for you.zip'")
    assert len(zipfile.ZipFile(gfnprof.home / "for you.zip").namelist()) == 3
    assert gfnprof.call("import 'for you.zip' --library theirs")[0].split() == names.split()
    assert gfnprof.runs(f"export {names} --library theirs") == gfnprof.runs(f"export {names}")
    trace = f"trace {names.split()[1]} --json -"
    assert gfnprof.call(f"{trace} --library theirs")[0] == gfnprof.call(trace)[0]
    assert "already had 2" in gfnprof.call("import 'for you.zip' --library theirs")[1]
    assert gfnprof.runs("export 'for you.zip' --library none") == gfnprof.runs(f"export {names}")


def test_traces_survive_deleting_and_importing_in_any_order(gfnprof):
    name = gfnprof.runs(f"{RUN} --profile")[0]["id"]
    table = gfnprof.call(f"trace {name}")[0]
    gfnprof.call(f"export {name} --out all.zip --json bare.json")
    gfnprof.call(f"delete {name} nothing", status=1)
    assert ids(gfnprof) == [name]
    for command in (f"delete {name}", "import bare.json", f"delete {name}", f"delete --undo {name}"):
        gfnprof.call(command)
    gfnprof.call("import bare.json all.zip --library theirs")
    assert gfnprof.call(f"trace {name}")[0] == gfnprof.call(f"trace {name} --library theirs")[0] == table


def test_an_import_writes_only_inside_the_library(gfnprof):
    document = {"format": "gfnprof", "version": 1, "runs": [{"id": "../out", "status": "completed", "timed": {}}]}
    with zipfile.ZipFile(gfnprof.home / "bad.zip", "w") as bundle:
        bundle.writestr("runs.json", json.dumps(document))
    assert "cannot name a run's folder" in gfnprof.call("import bad.zip", status=1)[1]
    document["runs"][0]["id"] = "fine"
    with zipfile.ZipFile(gfnprof.home / "bad.zip", "w") as bundle:
        bundle.writestr("runs.json", json.dumps(document))
        bundle.writestr("../out", "x")
    gfnprof.call("import bad.zip")
    assert not list(gfnprof.home.rglob("out"))
    (gfnprof.home / "cut.zip").write_bytes((gfnprof.home / "bad.zip").read_bytes()[:60])
    assert "cut.zip" in gfnprof.call("import cut.zip", status=1)[1]


def test_a_damaged_run_is_shown_as_that_and_the_index_is_only_a_cache(gfnprof):
    first, second = (run["id"] for run in gfnprof.runs(f"{RUN} --loss tb db"))
    listed = gfnprof.runs("list")
    assert gfnprof.runs("list") == listed
    index = bytearray((gfnprof.library / ".index").read_bytes())
    index[-40] ^= 1
    (gfnprof.library / ".index").write_bytes(index)
    assert gfnprof.runs("list") == listed

    journal = gfnprof.library / first / "events.jsonl"
    journal.write_text(journal.read_text().replace('"config":', '"config"', 1))
    assert [(run["id"], run["damaged"]) for run in gfnprof.runs("list", status=1)] == [(first, True), (second, False)]
    assert f"{first} damaged: Cannot open" in gfnprof.call("list", status=1)[0]
    gfnprof.call(f"delete {first}")
    assert ids(gfnprof) == [second]


def test_two_processes_write_to_one_library_at_once(gfnprof):
    with gfnprof.start(f"{RUN} --repeats 40") as one, gfnprof.start(f"{RUN} --repeats 40 --loss db") as other:
        while one.poll() is None and other.poll() is None:
            gfnprof.call("list")
        for process in (one, other):
            process.communicate()
    runs = gfnprof.runs("list")
    assert [(run["status"], run["summary"]["iterations"]) for run in runs] == [("completed", 4)] * 80


def test_a_sweep_is_saved_loaded_and_overridden(gfnprof):
    flags = f"{RUN} --batch-size 4 8 --lr 0.002 --repeats 2"
    gfnprof.call(f"{flags} --save-config sweep.json")
    assert ids(gfnprof) == []
    direct = gfnprof.runs(flags)
    assert [run["config"]["batch_size"] for run in direct] == [4, 8, 4, 8]
    assert [run["config"] for run in gfnprof.runs("run --config sweep.json")] == [run["config"] for run in direct]
    (run,) = gfnprof.runs("run --config sweep.json --batch-size 2 --repeats 1")
    assert (run["config"]["batch_size"], run["config"]["lr"]) == (2, 0.002)
    (again,) = gfnprof.runs(f"run --from-run {run['id']}")
    assert (again["config"], again["timed"]["loss"]) == (run["config"], run["timed"]["loss"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"batchsize": 4}', "Did you mean 'batch_size'?"),
        ('{"env": ["lime"]}', "Did you mean 'line'?"),
        ('{"python": "/bin/sh"}', "may not choose the Python"),
        ('{"env": "line", "--environments": "line"}', "given twice"),
        ('{"format": "gfnprof-sweep", "version": 2}', "format version 2"),
    ],
)
def test_a_bad_sweep_file_is_refused_with_its_cause(gfnprof, text, message):
    (gfnprof.home / "sweep.json").write_text(text)
    assert message in gfnprof.call("run --config sweep.json", status=1)[1]
