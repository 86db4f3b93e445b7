"""Standard streams that are full, closed or no longer read, and what a terminal makes of names."""

import json
import os
import unicodedata
from pathlib import Path

import pytest

from support.journals import iteration, write_run

SHORT = "run --device cpu --env line --compile eager step --n-iterations 3 --log-level info"


@pytest.fixture
def unread_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_files_are_written_though_nobody_reads_the_output(gfnprof, unread_pipe):
    gfnprof.call(f"{SHORT} --json r.json", status=141, stdout=unread_pipe, stderr=unread_pipe)
    assert [run["status"] for run in json.loads((gfnprof.home / "r.json").read_text())["runs"]] == ["completed"] * 2
    for command in ("compare r.json --json c.json", "list --json c.json"):
        assert gfnprof.call(command, status=141, stdout=unread_pipe)[1] == ""
        (gfnprof.home / "c.json").unlink()


@pytest.mark.parametrize("command", ["list", "list --json -", "compare a b", "--version", "run --help", SHORT])
def test_output_that_cannot_be_written_is_an_error(gfnprof, command):
    for name in "ab":
        write_run(gfnprof, name, [iteration()])
    with Path("/dev/full").open("w") as full:
        assert "standard output: No space left on device" in gfnprof.call(command, status=1, stdout=full)[1]


def test_output_to_a_closed_stream_lands_in_no_file(gfnprof):
    assert "Cannot write standard output" in gfnprof.call(SHORT, status=1, preexec_fn=lambda: os.close(1))[1]
    assert "median ms" not in (gfnprof.home / ".local/state/gfnprof/gfnprof.log").read_text()


def columns_of(text):
    narrow = [letter for letter in text if unicodedata.category(letter) not in ("Mn", "Cf")]
    return len(narrow) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in narrow)


def test_names_in_any_script_keep_the_columns_and_the_numbers_in_order(gfnprof):
    names = ["plain", "実験一号", "実験" * 50, "e\u0301", "two\nlines\u2028more", "evil\u202e", "\u2067open", "ניסוי"]
    for index, name in enumerate(names):
        write_run(gfnprof, f"run{index}", [iteration(12.5)], config={"name": name})
    ids = " ".join(f"run{index}" for index in range(len(names)))
    for command in ("list", f"compare {ids}"):
        out, _ = gfnprof.call(command)
        rows = out.splitlines()[1 : 1 + len(names)]
        assert len({columns_of(row[: row.index("12.5")]) for row in rows}) == 1
        assert all(columns_of(cell) <= 70 for cell in rows[2].split())
        assert not {"\u202e", "\u2067"} & set(out)
        assert "ניסוי\u200e" in rows[-1]
    assert [run["config"]["name"] for run in gfnprof.runs("list")] == names
