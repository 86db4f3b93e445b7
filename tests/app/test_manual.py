"""The manual's commands run, its flags exist, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support.made_traces import launched, save, step
from support.scripts import LOOP, write

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OFFLINE_FLAGS = {"--cpu", "--jobs", "--minutes", "--refresh", "--report"}
# They download 7 GB, or compile for minutes. The tests of the torchgfn and gfnx backends cover them.
TOO_SLOW = re.compile(r"setup-python|torchgfn.*estimators|gfnx|--preset libraries")
FOREIGN_FLAGS = {"--build", "--target", "--fix", "--only", "--time", "--gres", "--partition", "--exclusive", "--hint"}
FOREIGN_FLAGS |= {
    "--requeue",
    "--oversubscribe",
    "--cpus-per-task",
    "--version",
    "--logdir",
    "--quick",
    "--gpus-per-node",
}


def commands_of(page):
    """Those in blocks of shell code, and in the gallery."""
    text = page.read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    lines += re.findall(r"`(gfnprof [^`]*)` \| <img", text)
    matches = (re.fullmatch(r"(?:gfnprof|\./dev run) +(\w.*?)(?: +#.*)?", line) for line in lines)
    return [match[1] for match in matches if match and not TOO_SLOW.search(match[1])]


def shortened(command):
    """With few iterations, and with nothing sent to a cluster."""
    if not command.startswith("run "):
        return command
    command = re.sub(r" --(warmup-iters|n-iterations|precision) \S+", "", command)
    command = command.replace("--slurm ", "--slurm --dry-run ", 1).replace(
        "--repeats auto", "--repeats auto --precision 1000"
    )
    return (
        command
        if re.fullmatch(r"run --run-id \S+", command)
        else f"run --warmup-iters 1 --n-iterations 3 {command[4:]}"
    )


@pytest.mark.skipif(os.environ.get("GFNPROF_GUI") == "0", reason="needs Qt")
@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_commands_run_in_the_order_given(gfnprof, page):
    gfnprof.env["GFNPROF_PYTHON"] = sys.executable
    # The reader's own run and files, which the pages take for granted.
    gfnprof.call("run --env line --n-iterations 3 --run-id RUN_ID --profile-with-modules --json yesterday.json")
    gfnprof.call("run --from-run RUN_ID --compile step --json today.json")
    for name in ("trace.json.gz", "any-pytorch-trace.json.gz", "before.json", "after.json"):
        (gfnprof.home / name).symlink_to(gfnprof.library / "RUN_ID/trace-1.json.gz")
    for rank in (0, 1):
        events = [step(1, 0, 900), *launched("ncclKernel", 10, 20, 100 + rank, 1), *launched("gemm", 500, 510, 50, 2)]
        save(gfnprof, events, f"traces-of-all-ranks/{rank}.json", rank=rank)
    save(gfnprof, events, "gpu-trace.json.gz")
    # Each iteration is long enough to be sampled.
    write(gfnprof, LOOP + "    time.sleep(0.01)\n")
    for words in ("init", "add train.py", "-c user.name=test -c user.email=test@example.com commit -m first"):
        subprocess.run(["git", *words.split()], cwd=gfnprof.home, env=gfnprof.env, check=True, capture_output=True)
    for command in commands_of(page):
        gfnprof.call(shortened(command))
        words = shlex.split(command)
        for flag in {"--out", "--json"} & set(words):
            assert (gfnprof.home / words[words.index(flag) + 1]).stat().st_size > 0


def test_every_flag_exists(gfnprof):
    commands = gfnprof.call("--complete ''")[0].split()
    known = {flag for command in commands for flag in gfnprof.call(f"--complete {command} --")[0].split()}
    named = {flag for page in PAGES for flag in re.findall(r"[ `](--[a-z][a-z0-9-]*[a-z0-9])[ `=\n]", page.read_text())}
    assert len(named) > 50
    assert named - known - FOREIGN_FLAGS - OFFLINE_FLAGS == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_images_exist(page):
    for link in re.findall(r'(?:\]\(|src=")([^)"]+)', page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], link
