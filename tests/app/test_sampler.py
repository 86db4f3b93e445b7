"""The thread that samples a script's stack, by itself."""

import gc
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import pytest

from gfnprof_script import sampler
from support.client import PACKAGE

# `on_sample` runs on the sampler's thread.
SAMPLED = """
import gc, itertools, os, threading, time
from gfnprof_script.clock import Clock
from gfnprof_script.sampler import DENSE_SECONDS, Sampler
clock, thresholds_in_force = Clock(), gc.get_threshold
def begin(on_sample):
    global sampler
    sampler = Sampler(clock, on_sample)
    sampler.start()
    time.sleep(0.1)
    sampler.sample_every(DENSE_SECONDS)
    clock.start()
"""


def printed_by(source, prelude=""):
    environment = {"PYTHONPATH": str(PACKAGE), "PYTHONMALLOC": "debug"}
    command = [sys.executable, "-Bc", prelude + textwrap.dedent(source)]
    return subprocess.check_output(command, env=environment, text=True, timeout=120).strip()


@pytest.mark.parametrize(("free_ms", "kept_ms"), [(4, 1.5), (2, 2.5), (1, 0.3), (10, 20)])
def test_a_call_that_keeps_the_interpreter_does_not_draw_the_samples_into_step(monkeypatch, free_ms, kept_ms):
    """In simulated time, since a machine without a free core delays the sampler too."""
    free, period = round(1e6 * free_ms), round(1e6 * (free_ms + kept_ms))
    clock = SimpleNamespace(now=0, is_running=True, thread=1, samples=[], running_ns=lambda: clock.now)

    def wait(_blocks, timeout):
        if len(clock.samples) == 20_000:
            raise SystemExit
        clock.now += round(1e9 * timeout)
        if clock.now % period > free:
            clock.now += -clock.now % period

    monkeypatch.setattr(sampler, "stack_of_thread", lambda _: "free" if clock.now % period else "kept")
    monkeypatch.setattr(sys, "setswitchinterval", lambda _: None)
    for name in ("get_threshold", "set_threshold"):  # A sampler replaces them.
        monkeypatch.setattr(gc, name, getattr(gc, name))
    thread = sampler.Sampler(clock, lambda _: None)
    thread._alarm = SimpleNamespace(acquire=wait, locked=lambda: False)
    thread.sample_every(sampler.DENSE_SECONDS)
    with pytest.raises(SystemExit):
        thread.run()
    kept = sum(weight for weight, stack in clock.samples if stack == "kept")
    assert kept / clock.now == pytest.approx(kept_ms / (free_ms + kept_ms), rel=0.05)


def test_a_stack_is_whole_though_a_collection_would_let_its_thread_move_on():
    source = """
    import gc, threading, time
    from gfnprof_script.sampler import stack_of_thread
    def deep(depth):
        if depth:
            yield from deep(depth - 1)
        else:
            time.sleep(0.0005)
            collects.add(gc.isenabled())
    def hand_over(*_):
        if threading.get_ident() != main and pauses:
            time.sleep(pauses.pop())
    def sample():
        for _ in range(200):
            time.sleep(0.001)
            pauses[:] = [0.001]
            stacks.append(stack_of_thread(main))
    main, stacks, pauses, collects = threading.get_ident(), [], [], set()
    gc.callbacks.append(hand_over)
    gc.set_threshold(50)
    sampler = threading.Thread(target=sample)
    sampler.start()
    while sampler.is_alive():
        list(deep(200))
    print(collects, {stack[0][1] for stack in stacks})
    """
    assert printed_by(source) == "{True} {'<module>'}"


@pytest.mark.parametrize("threshold", [1, 10, 700])
@pytest.mark.parametrize(
    "work",
    [
        "list(deep(100))",
        # One call makes a collection due and then hands the interpreter over, as torch's calls may.
        "list(itertools.chain(map(set, [()] * 3000), map(time.sleep, [0.002])))",
    ],
)
def test_the_script_collects_its_own_garbage(work, threshold):
    source = f"""
    class Cycle:
        def __init__(self): self.me = self
    def deep(depth):
        Cycle()
        yield from deep(depth - 1) if depth else [time.sleep(0.001)]
    samples, collectors = [], set()
    gc.set_threshold({threshold}, 2, 2)
    begin(samples.append)
    while not samples:
        time.sleep(0.001)
    gc.callbacks.append(lambda *_: collectors.add(threading.current_thread().name))
    while len(samples) < 300 and sampler.name not in collectors:
        {work}
    print(sorted(collectors), flush=True)
    os._exit(0)
    """
    assert printed_by(source, SAMPLED) == "['MainThread']"


@pytest.mark.parametrize(
    ("during", "afterwards", "expected"),
    [
        ("pass", "pass", "True (123, 4)"),
        ("gc.disable()", "pass", "False (123, 4)"),
        ("gc.set_threshold(50, 6)", "pass", "True (50, 6)"),
        ("gc.set_threshold(2 * gc.get_threshold()[0])", "pass", "True (246, 4)"),
        ("saved = gc.get_threshold(); gc.set_threshold(0)", "gc.set_threshold(*saved)", "True (123, 4)"),
        ("if os.fork(): os.wait(); os._exit(0)", "pass", "True (123, 4)"),
        ("failures.append(SystemExit)", "sampler.join()", "True (123, 4)"),
    ],
)
def test_the_collector_keeps_the_settings_of_a_script_that_runs_during_a_sample(during, afterwards, expected):
    source = f"""
    sampling, script_has_run, failures = threading.Event(), threading.Event(), []
    def on_sample(_):
        sampling.set()
        script_has_run.wait()
        if failures:
            raise failures[0]
    gc.set_threshold(123, 4)
    begin(on_sample)
    sampling.wait()
    {during}
    script_has_run.set()
    sampler.sample_every(None)
    time.sleep(0.5)
    {afterwards}
    print(gc.isenabled(), thresholds_in_force()[:2], gc.get_threshold() == thresholds_in_force())
    """
    assert printed_by(source, SAMPLED) == f"{expected} True"
