"""Sweep and result files as people's editors save them, misspelt ones, and the limits."""

import json
import resource
import shlex

import pytest

OPTIONS = {"env": ["line", "bitseq_mlp"], "compile": "step", "batch_size": [8, 16], "lr": 0.002, "debug": True}
SWEEP = {"format": "gfnprof-sweep", "version": 1, "options": OPTIONS}
NAMES = {"format", "status", "backend", "env", "loss", "compile", "device", "kind", "drawing"}
ODD_FILE = "my runs/résumé (2).JSON"


def rewritten(value, change, key=None):
    if isinstance(value, dict):
        return {change(name, "key"): rewritten(item, change, name) for name, item in value.items()}
    return [rewritten(item, change, key) for item in value] if isinstance(value, list) else change(value, key)


def shout(value, key):
    return value.upper() if isinstance(value, str) and (key == "key" or key in NAMES) else value


def quote(value, key):
    return json.dumps(value) if isinstance(value, int | float) else value


def pretty(document):
    return json.dumps(document, indent=2, ensure_ascii=False)


FORMS = {
    "mark": lambda document: pretty(document).encode("utf-8-sig"),
    "crlf": lambda document: pretty(document).replace("\n", "\r\n").encode(),
    "utf-16": lambda document: pretty(document).replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda document: ("\ufeff" + pretty(document)).encode("utf-16-be"),
    "utf-32-be": lambda document: ("\ufeff" + pretty(document)).encode("utf-32-be"),
    "utf-32": lambda document: pretty(document).encode("utf-32"),
    "upper case": lambda document: pretty(rewritten(document, shout)).encode(),
    "sorted": lambda document: json.dumps(document, sort_keys=True).encode(),
    "quoted": lambda document: pretty(rewritten(document, quote)).encode(),
}


def save(gfnprof, content):
    path = gfnprof.home / ODD_FILE
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return shlex.quote(ODD_FILE)


@pytest.fixture
def result(gfnprof):
    (run,) = gfnprof.runs("run --device cpu --warmup-iters 1 --n-iterations 3 --num-rollout-samples 1")
    return {"format": "gfnprof", "version": 1, "runs": [run | {"note": "Zoë's 🙂"}]}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("document", [SWEEP, OPTIONS], ids=["whole", "options alone"])
def test_a_sweep_reads_the_same_in_any_form(gfnprof, form, document):
    gfnprof.call(f"run --config {save(gfnprof, FORMS[form](document))} --save-config read.json")
    assert json.loads((gfnprof.home / "read.json").read_text()) == SWEEP


def test_a_result_reads_the_same_in_any_form(gfnprof, result):
    for form, encode in FORMS.items():
        assert json.dumps(gfnprof.runs(f"export {save(gfnprof, encode(result))}")) == json.dumps(result["runs"]), form


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('"batchsize": 8', "Did you mean 'batch_size'?"),
        ('"env": "hypergird"', "Did you mean 'hypergrid'?"),
        ('"debug": "ture"', "Did you mean 'true'?"),
        ('"device": ["cpu", "cdua"]', "Did you mean 'cuda'?"),
        ('"lr": "0,001"', "'0,001' is not allowed"),
        ('"seed": 2', "'seed' is given twice"),
        ('"--SEED": 2', "seed is given twice"),
        ('"run_id": null', "should be a value"),
        ('"run_id": {"name": "a"}', "should be a value"),
        ('"lr": 1e999', "overflow"),
        ('"lr": 1\0', "zero byte"),
        ('"run_id": "caf\udce9"', "not UTF-8"),
        ("'lr': 1", "not valid JSON"),
    ],
)
def test_a_fault_in_a_sweep_has_its_file_line_and_cause(gfnprof, line, cause):
    text = f'{{\r\n"seed": 1,\r\n{line}\r\n}}'.encode(errors="surrogateescape")
    _, errors = gfnprof.call(f"run --config {save(gfnprof, text)}", status=1)
    assert all(part in errors for part in (ODD_FILE, "line 3", cause)), errors


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('"completed"', '"complted"', "Did you mean 'completed'?"),
        ('"native"', '"nativ"', "Did you mean 'native'?"),
        ('"eager"', '"eagre"', "Did you mean 'eager'?"),
        ('"batch_size": 32', '"batch_size": "3 2"', "'3 2' is not allowed"),
        ('"batch_size": 32', '"batch_size": 32.5', "'32.5' is not allowed"),
        ('"batch_size": 32', '"batch_size": [32]', "should be one value"),
        ('"compile":', '"complie":', "Did you mean 'compile'?"),
        ('"parameters": 149510', '"parameters": "many"', "runs[0].parameters should be"),
    ],
)
def test_a_fault_in_a_result_has_its_file_line_and_cause(gfnprof, result, right, wrong, cause):
    text = pretty(result)
    line = text[: text.index(right)].count("\n") + 1
    _, errors = gfnprof.call(f"compare {save(gfnprof, text.replace(right, wrong).encode('utf-16'))}", status=1)
    assert all(part in errors for part in (ODD_FILE, f"line {line}:", cause)), errors


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pretty(SWEEP).encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        (pretty(SWEEP).encode("utf-16")[:-1], "begins as UTF-16LE, but is cut off or damaged"),
        ('{"run_id": "\ud800"}'.encode("utf-16", "surrogatepass"), "cut off or damaged"),
    ],
)
def test_wide_text_that_cannot_be_decoded_is_refused_with_the_cause(gfnprof, content, cause):
    assert cause in gfnprof.call(f"run --config {save(gfnprof, content)}", status=1)[1]


def test_a_misspelt_word_on_the_command_line_gets_a_suggestion(gfnprof):
    gfnprof.call("run --device cpu --env line --compile eager step --n-iterations 2 --run-id trial")
    for command, status, meant in [
        ("export trail-1 --out a.png", 1, "trial-1"),
        ("run --from-run trail-2", 1, "trial-2"),
        ("export trial-1 --out a.pfd", 2, ".pdf"),
        ("export trial-1 --out a.pdf --figure sclaing", 2, "scaling"),
        ("compare trial-1 trial-2 --baseline setp", 2, "step"),
    ]:
        assert f"Did you mean '{meant}'?" in gfnprof.call(command, status)[1]
    gfnprof.call("delete trial-1")
    assert "delete --undo trial-1" in gfnprof.call("compare trial-1 trial-2", status=1)[1]


def test_what_is_beyond_a_limit_is_refused_in_little_memory(gfnprof):
    def refusal(command, status=1):
        cap = (200_000_000,) * 2
        return gfnprof.call(command, status, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, cap))[1]

    with (gfnprof.home / "huge.json").open("w") as file:
        file.truncate(4_000_000_001)
    assert "larger than 4.00 GB" in refusal("compare huge.json")
    assert "larger than 1.00 MB" in refusal("run --config huge.json")
    assert "zero byte" in refusal("compare /dev/zero")
    assert "more than 100 levels" in refusal(f"compare {save(gfnprof, '[' * 10**7)}")
    assert "not enough memory" in refusal(f"compare {save(gfnprof, json.dumps(dict.fromkeys(range(2 * 10**6))))}")
    assert "not enough memory" in refusal(f"compare {save(gfnprof, '[' + '0,' * 2 * 10**7)}")
    for options in ({"seed": list(range(100_001))}, {"seed": list(range(50_000)), "repeats": 3}):
        assert "100,000 runs" in refusal(f"run --config {save(gfnprof, json.dumps(options))}", status=2)


def test_runs_of_the_same_id_from_two_libraries_stay_apart(gfnprof):
    for size in (8, 16):
        gfnprof.call(
            f"run --env line --n-iterations 2 --batch-size {size} --run-id a --library {size} --json {size}.json"
        )
    gfnprof.call("list --library 16 --json listed.json")

    def sizes(command):
        return [run["config"]["batch_size"] for run in gfnprof.runs(command)]

    assert sizes("export 8.json 16.json 16.json") == sizes("export 16.json a --library 8")[::-1] == [8, 16]
    assert sizes("export listed.json --library 8") == [16]
    gfnprof.call("import 16.json 16.json 8.json --library 8")
    assert sizes("list --library 8") == [8, 16]
