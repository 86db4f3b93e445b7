"""The lines and functions of a user's script: their times, the work of some iterations, and compiling them."""

import json
import re
import statistics
import subprocess
import sys

import pytest

from support.scripts import LOOP, command, line_of, losses_of, remarks_of, run_script, write

# The script times its slow line itself.
PLANTED = """
a = torch.rand(700, 700)
def slow():
    start = time.perf_counter()
    {line}  # planted
    spent = time.perf_counter() - start
    print(1000 * spent)
for index in itertools.count():
    for _ in range(10):
        loss_of(0)
    time.sleep(0.003)
    slow()
    learn(index)
"""
VALIDATING = """
def validate():
    time.sleep(0.4)
for index in itertools.count():
    time.sleep(0.005)
    if index % 50 == 0:
        validate()
    learn(index)
"""
LEARNING = """
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = model
    def forward(self, x):
        x = self.layers(x).tanh()
        {middle}
        return x.sin().sum()
net = Net()
optimizer = torch.optim.SGD(net.parameters(), lr=0.1)
while True:
    optimizer.zero_grad()
    net(torch.rand(2, 4) + {noise}).backward()
    optimizer.step()
"""


@pytest.mark.parametrize("line", ["time.sleep(0.02)", "a @ a @ a", "sum(x * x for x in range(500_000))"])
def test_a_planted_line_is_first_and_has_its_time(gfnprof, line):
    script = write(gfnprof, PLANTED.format(line=line))
    run = run_script(gfnprof, "--profile --threads 1", timed=80)
    printed = (gfnprof.library / run["id"] / "output.txt").read_text()
    sampled = run["profile"]["code"]["iterations"]
    truth = statistics.fmean(map(float, re.findall(r"^[\d.]+$", printed, re.MULTILINE)[-sampled:]))
    for unit, number in (("lines", line_of(script, "# planted")), ("functions", line_of(script, "def slow"))):
        first = run["profile"][unit][0]
        assert (first["file"], first["line"], first["function"]) == ("train.py", number, "slow")
        assert first["ms"] == pytest.approx(truth, rel=0.1)
        assert [each["ms"] for each in run["profile"][unit]] == sorted(
            (each["ms"] for each in run["profile"][unit]), reverse=True
        )
    assert "aten::addmm" in [each["name"] for each in run["profile"]["operators"]]


def test_periodic_work_is_named_though_the_profiled_steps_miss_it(gfnprof):
    script = write(gfnprof, VALIDATING)
    out, errors = gfnprof.call(command(timed=160))
    place = f"train.py:{line_of(script, 'def validate')}"
    found = re.search(rf"Every 50th iteration takes (\d+) ms more, in validate\(\) at {place}\.", out + errors)
    assert int(found[1]) == pytest.approx(400, rel=0.1)


def test_periodic_work_is_not_charged_with_rarer_work_in_the_same_iterations(gfnprof):
    write(gfnprof, "def log():\n    time.sleep(0.1)" + VALIDATING + "    if index % 10 == 9:\n        log()")
    said = "".join(gfnprof.call(command(timed=160)))
    found = re.search(r"Every 10th iteration takes (\d+) ms more, in log\(\)", said)
    assert int(found[1]) == pytest.approx(100, rel=0.1)
    assert "Every 50th iteration" in said


def test_methods_of_one_name_are_told_apart(gfnprof):
    body = """
    class Policy:
        def forward(self): time.sleep(0.02)
    class Flow:
        @torch.no_grad()
        def forward(self): time.sleep(0.01)
    while True:
        Policy().forward(), Flow().forward(), learn(0)
    """
    write(gfnprof, body)
    functions = run_script(gfnprof, "--profile", timed=10)["profile"]["functions"]
    assert [each["function"] for each in functions[:2]] == ["Policy.forward", "Flow.forward"]


def test_a_failure_that_only_the_profiling_pass_reaches_leaves_the_run_whole(gfnprof):
    write(gfnprof, "for index in range(80):\n    time.sleep(0.005)\n    learn(index)\nopen('missing/model.pt', 'w')")
    run = run_script(gfnprof, "--profile", timed=20)
    assert (run["status"], len(run["timed"]["ms"]), bool(run["profile"]["lines"])) == ("completed", 20, True)
    assert "failed in the profiling pass, after all timed iterations: FileNotFoundError" in remarks_of(run)


def test_the_summary_leads_with_own_lines_as_they_were_and_an_export_says_that_it_holds_them(gfnprof):
    write(gfnprof, "import time\ndef reward():\n    time.sleep(0.02)  # as it ran\n", "lab/env.py", "")
    write(gfnprof, "from lab.env import reward\nwhile True:\n    reward()\n    learn(max(map(loss_of, range(40))))")
    out, _ = gfnprof.call(command("--profile --run-id a", timed=20))
    assert re.search(r"lab/env.py:3 +reward +time.sleep\(0.02\)  # as it ran", out)
    (gfnprof.home / "lab/env.py").write_text("edited")
    assert "# as it ran" in gfnprof.call("trace a --group-by line")[0]
    report = json.loads(gfnprof.call("trace a --json -")[0])
    assert re.match(r"Your hottest lines? (is|are) lab/env.py:3 in reward\(\)", report["findings"][0])
    assert "torch/" not in gfnprof.call("trace a --group-by function --top 100")[0]
    assert "torch/" in gfnprof.call("trace a --group-by function --top 100 --all-code")[0]
    for name in ("a.json", "a.zip"):
        assert "holds the source" in gfnprof.call(f"export a --out {name}")[1]
    assert json.loads((gfnprof.home / "a.json").read_text())["holds_source"] is True


def test_a_trace_with_stacks_has_the_users_functions(gfnprof):
    body = """
    def validate():
        time.sleep(0.1)
    with torch.profiler.profile(with_stack=True) as profile:
        learn(0)
        start = time.perf_counter()
        validate()
        open("truth", "w").write(str(1000 * (time.perf_counter() - start)))
    profile.export_chrome_trace("trace.json")
    """
    script = write(gfnprof, body)
    subprocess.run([sys.executable, script], cwd=gfnprof.home, check=True)
    functions = json.loads(gfnprof.call("trace trace.json --json -")[0])["functions"]
    (validate,) = (each for each in functions if each["function"] == "validate")
    assert validate["line"] == line_of(script, "def validate")
    # The profiler's clock is calibrated, and so differs a little from Python's.
    assert 100 <= validate["ms"] <= 1.01 * float((gfnprof.home / "truth").read_text())
    assert functions == sorted(functions, key=lambda each: -each["ms"])
    assert {each["function"] for each in functions} <= {"validate", "learn", "loss_of", "<module>"}


def test_a_script_that_ends_before_its_profile_is_started_again_for_it(gfnprof):
    write(gfnprof, "for index in range(60):\n    time.sleep(0.002)\n    learn(index)")
    run = run_script(gfnprof, "--profile", timed=50)
    assert losses_of(run) == list(range(1, 53))
    assert (run["profile"]["steps"], bool(run["profile"]["lines"])) == (10, True)
    assert "start" in remarks_of(run)


def test_a_pass_that_is_too_short_for_a_sample_says_so(gfnprof):
    write(gfnprof, "sys.modules['gfnprof_script.profile_pass'].DENSE_SECONDS = 1000" + LOOP)
    run = run_script(gfnprof, "--profile")
    assert "ended before the first sample" in gfnprof.call(f"trace {run['id']} --group-by line", 1)[1]


def test_sampling_survives_threads_collections_and_deep_stacks(gfnprof):
    body = """
    import gc, threading
    gc.set_threshold(10)
    class Cycle:
        def __init__(self): self.me = self
        def __del__(self): time.sleep(0)
    def deep(depth):
        Cycle()
        yield from deep(depth - 1) if depth else [torch.rand(30, 30).inverse()]
    for index in itertools.count():
        thread = threading.Thread(target=lambda: list(deep(20)))
        thread.start()
        list(deep(100))
        thread.join()
        learn(index)
    """
    write(gfnprof, body)
    run = run_script(gfnprof, "--profile --child-timeout 60", timed=500)
    assert run["profile"]["code"]["samples"] > 500


def test_the_hooks_add_no_graph_break_to_a_script_that_compiles(gfnprof):
    body = """
    from torch._dynamo.utils import counters
    @torch.compile(backend="eager")
    def step(index):
        loss_of(index).backward()
        optimizer.step()
    for index in range(8):
        step(torch.tensor(index))
        print("graphs", counters["stats"]["unique_graphs"], "breaks", sum(counters["graph_break"].values()))
    """
    script = write(gfnprof, body)
    alone = subprocess.check_output([sys.executable, script], text=True).splitlines()
    run = run_script(gfnprof)
    assert losses_of(run) == [1, 2, 3, 4, 5, 6]
    assert alone[-1] in (gfnprof.library / run["id"] / "output.txt").read_text().splitlines()[-1]


def test_estimators_are_compiled_with_their_breaks_at_their_lines_and_the_same_losses(gfnprof):
    script = write(gfnprof, LEARNING.format(middle="print(end='')", noise=0))
    gfnprof.call(command("--compile all --json all.json", timed=8))
    runs = {run["config"]["compile"]: run for run in json.loads((gfnprof.home / "all.json").read_text())["runs"]}
    assert {mode for mode, run in runs.items() if run["status"] == "skipped"} == {"loss", "both", "step"}
    assert "torchgfn GFlowNet, and this script calls none" in runs["loss"]["reason"]
    compiled = runs["estimators"]["compiled"]
    assert (compiled["estimators"], compiled["graphs"], compiled["graph_breaks"]) == (True, 2, 1)
    assert [(each["file"], each["line"]) for each in compiled["places"]] == [("train.py", line_of(script, "print("))]
    assert "Losses: the first 5 agree" in gfnprof.call("compare all.json")[0]


def test_a_script_that_is_not_repeatable_is_called_so(gfnprof):
    write(gfnprof, LEARNING.format(middle="", noise="__import__('secrets').SystemRandom().random()"))
    assert "not repeatable" in gfnprof.call(command("--compile eager estimators"))[0]


def test_a_mode_that_finds_nothing_to_compile_is_skipped(gfnprof):
    body = "weight = torch.ones(1, requires_grad=True)\noptimizer = torch.optim.SGD([weight], lr=0.1)\n"
    write(gfnprof, body + LOOP.replace("learn(index)", "weight.sum().backward(); optimizer.step()"))
    run = run_script(gfnprof, "--compile estimators")
    assert (run["status"], "found no uncompiled module" in run["reason"]) == ("skipped", True)
