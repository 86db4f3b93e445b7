"""A script against itself at a git revision."""

import json
import subprocess
import sys
import sysconfig

import pytest

from support.scripts import LOOP, command, write

PACKAGE = """import time
VERSION = "old"
def reward():
    time.sleep(0.019)
def update():
    reward()
    pause()
def pause():
    time.sleep(0.001)
"""
SCRIPT = """import lab
print(lab.VERSION, open("data/untracked.txt").read(), open("data/ignored.bin").read())
while True:
    lab.update()
"""
FLAGS = "--script-folder 'my repo' --iteration-end lab:update --against HEAD"
# What `pip install -e` leaves in site-packages for a flat layout.
FINDER = """import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {file!r}) if name == "lab" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def repository(gfnprof):
    """Has one commit, and an edit that takes away 5% of the time."""
    folder = gfnprof.home / "my repo"
    for name, text in {"src/lab/__init__.py": PACKAGE, "train.py": SCRIPT, ".gitignore": "*.bin"}.items():
        write(gfnprof, text, f"my repo/{name}", "")
    for words in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m first"):
        subprocess.run(["git", *words.split()], cwd=folder, env=gfnprof.env, check=True, capture_output=True)
    edited = "# An edit moves lines.\n" + PACKAGE.replace("old", "new").replace("time.sleep(0.001)", "pass")
    (folder / "src/lab/__init__.py").write_text(edited)
    for name in ("untracked.txt", "ignored.bin"):
        write(gfnprof, name, f"my repo/data/{name}", "")
    gfnprof.env["PYTHONDONTWRITEBYTECODE"] = "1"
    return folder


def contents_of(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def outputs_of(gfnprof, runs):
    return [(gfnprof.library / run["id"] / "output.txt").read_text() for run in runs]


@pytest.mark.parametrize("install", ["path file", "finder", "PYTHONPATH"])
def test_the_revision_imports_its_own_package_and_the_working_tree_is_untouched(gfnprof, repository, install):
    environment = gfnprof.home / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    packages = gfnprof.home / sysconfig.get_path("purelib", vars={"base": "venv"})
    if install == "PYTHONPATH":
        gfnprof.env["PYTHONPATH"] = str(repository / "src")
    else:
        (packages / "finder.py").write_text(FINDER.format(file=str(repository / "src/lab/__init__.py")))
        (packages / "lab.pth").write_text("import finder" if install == "finder" else str(repository / "src"))
    (gfnprof.home / "tmp").mkdir()
    gfnprof.env["TMPDIR"] = str(gfnprof.home / "tmp")
    before = contents_of(repository)
    old, new = runs = gfnprof.runs(command(f"{FLAGS} --python venv"))
    assert outputs_of(gfnprof, runs) == [f"{age} untracked.txt ignored.bin\n" for age in ("old", "new")]
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repository, text=True)
    assert (old["config"]["revision"], "revision" in new["config"]) == (commit[:9], False)
    assert contents_of(repository) == before
    assert not list((gfnprof.home / "tmp").iterdir())


def test_an_edit_worth_five_percent_gets_its_verdict_and_its_line(gfnprof, repository):
    gfnprof.env["PYTHONPATH"] = str(repository / "src")
    out, _ = gfnprof.call(command(f"{FLAGS} --profile --repeats 3 --json all.json", timed=60))
    (row,) = json.loads(gfnprof.call("compare all.json --json -")[0])["comparisons"]
    assert (row["verdict"], row["speedup"]) == ("faster", pytest.approx(20 / 19, abs=0.015))
    assert ("revision" in row["baseline"], "working tree" in row["candidate"]) == (True, True)
    assert "the baseline's src/lab/__init__.py:9 `time.sleep(0.001)`" in out
    assert "pause()" in row["functions"][0]["name"]


def test_a_revision_that_loads_a_file_of_today_fails(gfnprof, repository):
    loader = f"""
    import importlib.util, sys
    spec = importlib.util.spec_from_file_location("lab", {str(repository / "src/lab/__init__.py")!r})
    lab = sys.modules["lab"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(lab)
    def step(): lab.update()
    while True: step()
    """
    write(gfnprof, loader, "my repo/new.py", "")
    old, new = gfnprof.runs(command(FLAGS.replace("lab:update", "new:step"), "new.py"), status=1)
    assert ("loaded today's src/lab/__init__.py" in old["reason"], new["status"]) == (True, "completed")


def test_a_working_tree_without_an_edit_is_warned_of(gfnprof, repository):
    gfnprof.env["PYTHONPATH"] = str(repository / "src")
    (repository / "src/lab/__init__.py").write_text(PACKAGE)
    gfnprof.call(command(f"{FLAGS} --json all.json"))
    assert "The Python files that they import are the same as at" in "".join(gfnprof.call("compare all.json"))
    assert "has none of that name" in gfnprof.call(command(FLAGS.replace("HEAD", "mian")), status=2)[1]


def test_data_beside_the_repository_is_found_and_kept(gfnprof, repository):
    data = write(gfnprof, "beside", "datasets/name.txt", "")
    write(gfnprof, "print(open('../datasets/name.txt').read())" + LOOP, "my repo/new.py")
    runs = gfnprof.runs(command("--script-folder 'my repo' --against HEAD", "new.py"))
    assert (outputs_of(gfnprof, runs), data.read_text()) == (["beside\n"] * 2, "beside")


def test_losses_that_an_edit_of_a_data_file_changes_are_said_to_differ(gfnprof, repository):
    write(gfnprof, "while True:\n    learn(len(open('.gitignore').read()))", "my repo/new.py")
    (repository / ".gitignore").write_text("*.bin\n*.pt")
    out, _ = gfnprof.call(command("--script-folder 'my repo' --against HEAD --repeats 2", "new.py"))
    assert "Losses: they differ from iteration 1 on, by 100%, so the two do not compute the same." in out
