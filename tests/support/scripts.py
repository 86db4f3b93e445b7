"""Small training scripts, and running them as cases."""

import shlex
import sys
import textwrap

PRELUDE = """import itertools, os, sys, time, torch
model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.ReLU(), torch.nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
def loss_of(value):
    return model(torch.ones(2, 4)).sum() * 0 + value
def learn(value, optimizer=optimizer):
    loss_of(value).backward()
    optimizer.step()
"""
# The first iteration counts as the set-up, so the losses of a run of this are 1, 2, 3 and so on.
LOOP = """
for index in itertools.count():
    learn(index)
"""


def write(gfnprof, body, name="train.py", prelude=PRELUDE):
    path = gfnprof.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(prelude + textwrap.dedent(body))
    return path


def line_of(path, text):
    (number,) = (number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)
    return number


def command(flags="", script="train.py", warmup=2, timed=4):
    python = "" if "--python" in flags else f"--python {shlex.quote(sys.executable)}"
    return f"run --script {shlex.quote(script)} {python} --warmup-iters {warmup} --n-iterations {timed} {flags}"


def run_script(gfnprof, flags="", status=0, **options):
    (run,) = gfnprof.runs(command(flags, **options), status)
    return run


def losses_of(run):
    return run["warmup"]["loss"] + run["timed"]["loss"]


def remarks_of(run):
    return " ".join(remark["text"] for remark in run["remarks"])
