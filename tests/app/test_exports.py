"""The tables and the figures, on runs whose numbers are made here."""

import csv
import json
import os
import re
import shutil
import struct
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from support.made_runs import JITTER, repeats, save

KINDS = [
    "iterations",
    "speedup",
    "overview",
    "distribution",
    "phases",
    "scaling",
    "quality",
    "operators",
    "loss",
    "reasons",
]
HOSTILE = r"=1+1 <b>a_b</b> & 50% \input{x} $#|é"
needs_qt = pytest.mark.skipif(os.environ.get("GFNPROF_GUI") == "0", reason="this build draws no figures")


@pytest.fixture
def swept(gfnprof):
    named = {"name": HOSTILE}
    cases = [repeats(10, extra=named), repeats(20.5, batch_size=64), repeats(2, compile="step")]
    return save(gfnprof, *cases, repeats(3, compile="step", batch_size=64))


def test_tables_keep_names_as_text_and_say_their_method(gfnprof, swept):
    for extension in ("csv", "md"):
        gfnprof.call(f"export {swept} --out t.{extension}")
    first, second, *_ = csv.DictReader((gfnprof.home / "t.csv").read_text().splitlines())
    assert first["Case"] == "'" + HOSTILE
    assert float(second["Interval low"]) < float(second["Speed-up"]) == pytest.approx(10 / 20.5)
    markdown = (gfnprof.home / "t.md").read_text()
    assert r"| =1+1 \<b\>a\_b\</b\> \& 50% \\input{x} \$#\|é |" in markdown
    assert "Test CPU, LibTorch 2.10.0. 20 timed iterations after 0 of warm-up, in 5 repeats." in markdown


@needs_qt
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_written_in_every_format_with_real_text(gfnprof, swept, kind):
    for extension in ("png", "pdf", "svg"):
        gfnprof.call(f"export {swept} --figure {kind} --width 3.25 --title '<i>&' --out f.{extension} --data d.csv")
    png = (gfnprof.home / "f.png").read_bytes()
    assert struct.unpack(">I", png[16:20]) == (975,)
    assert struct.unpack(">I", png.partition(b"pHYs")[2][:4]) == (round(300 / 0.0254),)
    pdf = (gfnprof.home / "f.pdf").read_bytes()
    assert re.search(rb"/MediaBox \[0 0 234\b", pdf)
    assert b"/FontFile2" in pdf
    assert b"/Subtype /Image" not in pdf
    svg = ET.parse(gfnprof.home / "f.svg").getroot()
    assert svg.get("width") == "82.55mm"
    texts = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert "<i>&" in texts
    assert any("=1+1" in text for text in texts)
    assert any(row["value"] for row in csv.DictReader((gfnprof.home / "d.csv").read_text().splitlines()))


@needs_qt
def test_a_figure_s_words_size_and_data_are_the_ones_asked_for(gfnprof):
    cases = [repeats(ms, compile=mode, batch_size=size) for mode, ms, size in [("eager", 10, 32), ("eager", 30, 128)]]
    file = save(gfnprof, *cases, repeats(2, compile="step"))
    flags = "--figure scaling --rename step=ours --x-label B --y-label T --no-caption --width 4 --height 3"
    gfnprof.call(f"export {file} {flags} --out f.svg --data d.csv")
    svg = ET.parse(gfnprof.home / "f.svg").getroot()
    assert (svg.get("width"), svg.get("height")) == ("101.6mm", "76.2mm")
    texts = {element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")}
    assert {"ours", "B", "T", "32", "128"} <= texts
    assert not any("Test CPU" in text for text in texts)
    rows = list(csv.DictReader((gfnprof.home / "d.csv").read_text().splitlines()))
    assert [(row["series"], row["x"], round(float(row["value"]), 3)) for row in rows] == [
        ("eager", "32", 10),
        ("eager", "128", 30),
        ("ours", "32", 2),
    ]
    assert (
        "one of: eager; step" in gfnprof.call(f"export {file} --figure scaling --rename x=y --out f.svg", status=2)[1]
    )
    assert "needs a height of" in gfnprof.call(f"export {file} --height 0.6 --out f.svg", status=1)[1]


@needs_qt
def test_the_quality_figure_says_whose_curve_it_is_when_others_have_none(gfnprof):
    unmeasured = {"quality": {"history": [{"iteration": 10, "seconds": 1, "log_z": 2.5}]}}
    file = save(gfnprof, repeats(10), repeats(30, backend="torchgfn", extra=unmeasured))
    gfnprof.call(f"export {file} --figure quality --out f.svg")
    drawn = " ".join("".join(ET.parse(gfnprof.home / "f.svg").getroot().itertext()).split())
    assert "Only native has a true log Z" in drawn
    assert "L1 to the target" in drawn


def require(is_there, name):
    if not is_there and os.environ.get("GFNPROF_SKIP_MISSING"):
        pytest.skip(f"{name} is missing, and ./dev could not install it")
    assert is_there, f"{name} is missing. ./dev test installs it"


@needs_qt
def test_pdflatex_compiles_the_table_and_the_figure(gfnprof, swept):
    require(shutil.which("pdflatex"), "pdflatex")
    gfnprof.call(f"export {swept} --out table.tex")
    gfnprof.call(f"export {swept} --figure speedup --width 3.25 --out figure.pdf")
    body = r"\input{table}\includegraphics{figure}"
    document = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}" + body + r"\end{document}"
    (gfnprof.home / "paper.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    result = subprocess.run(command, cwd=gfnprof.home, capture_output=True, text=True, errors="replace", check=False)
    assert result.returncode == 0, result.stdout
    assert "Overfull" not in result.stdout


@needs_qt
def test_output_is_the_same_under_a_german_locale(gfnprof, swept):
    def outputs():
        for name in ("t.csv", "t.tex", "t.md", "t.json", "f.svg", "f.png"):
            gfnprof.call(f"export {swept} --figure scaling --width 3.25 --out {name}")
            yield (gfnprof.home / name).read_bytes()
        yield gfnprof.call(f"compare {swept} --noise 2.5")[0]

    require(Path("/usr/share/i18n/locales/de_DE").exists(), "glibc's source of locales")
    gfnprof.env["LC_ALL"] = "C.UTF-8"
    plain = list(outputs())
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", gfnprof.home / "de_DE.UTF-8"], check=True)
    gfnprof.env |= {"LOCPATH": str(gfnprof.home), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=gfnprof.env) == b",\n"
    assert list(outputs()) == plain


@needs_qt
def test_benchmark_output_is_the_overview(gfnprof):
    run = "run --device cpu --env line --compile eager step --warmup-iters 0 --n-iterations 3 --benchmark-output"
    gfnprof.call(f"{run} f.svg")
    assert ">total s<" in (gfnprof.home / "f.svg").read_text()
    gfnprof.call(f"{run} none.png --skip-plot")
    assert not (gfnprof.home / "none.png").exists()
    gfnprof.call(f"{run} f.bmp", status=2)
    assert len(gfnprof.runs("list")) == 4


@pytest.fixture
def paper(gfnprof):
    """Three environments, two losses, three modes and three repeats, with speed-ups of 1.6 and 20."""
    cases = [
        repeats(ms * scale / speedup, 3, env=env, loss=loss, compile=mode)
        for env, ms in [("hypergrid", 400), ("line", 40), ("bitseq_mlp", 25)]
        for loss, scale in [("tb", 1), ("db", 1.5)]
        for mode, speedup in [("eager", 1), ("both", 1.6), ("step", 20)]
    ]
    return save(gfnprof, *cases)


def rows_of(gfnprof, name):
    return list(csv.DictReader((gfnprof.home / name).read_text().splitlines()))


def svg_of(gfnprof, arguments):
    """Gives the figure's height in inches, and its texts."""
    gfnprof.call(f"export {arguments} --out f.svg")
    svg = ET.parse(gfnprof.home / "f.svg").getroot()
    texts = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]
    return float(svg.get("height").removesuffix("mm")) / 25.4, texts


@needs_qt
@pytest.mark.parametrize(("kind", "most"), [("speedup", 3.5), ("iterations", 4.5), ("quality", 4.5)])
def test_a_paper_s_sweep_fits_one_column(gfnprof, paper, kind, most):
    inches, texts = svg_of(gfnprof, f"{paper} --figure {kind} --width 3.25")
    assert inches <= most
    assert texts.count("Line · DB") == 1
    assert texts.count("step") == (2 if kind == "speedup" else 1)  # There it also heads the column of its values.
    assert "not Python or torch.compile" in " ".join(texts)
    assert (
        texts.count({"speedup": "speed-up over eager", "iterations": "iteration"}.get(kind, "seconds of training")) == 1
    )


def test_the_speed_ups_of_a_sweep_share_one_axis(gfnprof, paper):
    gfnprof.call(f"export {paper} --figure speedup --data d.csv")
    rows = rows_of(gfnprof, "d.csv")
    assert [(row["series"], round(float(row["value"]), 6)) for row in rows] == [("both", 1.6), ("step", 20)] * 7
    assert rows[-1]["panel"] == "Geometric mean"


def test_the_operators_are_of_all_repeats_per_step(gfnprof):
    runs = repeats(10, 2)
    runs[1]["profile"] = {"steps": 6, "operators": [{"name": "aten::mm", "calls": 6, "self_cpu_us": 180_000}]}
    caption = gfnprof.call(f"export {save(gfnprof, runs)} --figure operators --data d.csv --caption -")[0]
    assert "from 8 profiled steps of 2 repeats" in caption
    assert [float(row["value"]) for row in rows_of(gfnprof, "d.csv") if row["quantity"] == "Self ms/step"] == [25]


def test_the_reasons_lead_from_the_baseline_to_the_case(gfnprof):
    gfnprof.call(f"export {save(gfnprof, repeats(10), repeats(4, compile='step'))} --figure reasons --data d.csv")
    gfnprof.call("export runs.json --figure reasons --data named.csv --rename backward=gradients")
    assert rows_of(gfnprof, "named.csv")[1]["series"] == "gradients"
    steps = [(row["series"], round(float(row["value"]), 2)) for row in rows_of(gfnprof, "d.csv")]
    assert steps == [("eager", 10), ("backward", -6), ("step", 4)]


def test_a_latex_table_has_few_columns_rules_and_its_best_in_bold(gfnprof, paper):
    gfnprof.call(f"export {paper} --out t.tex --label tab:modes --title Modes --rename eager=Baseline --no-caption")
    table = (gfnprof.home / "t.tex").read_text()
    assert "{@{}lrrr@{}}" in table
    assert "\\caption{Modes.}" in table
    assert "\\label{tab:modes}" in table
    assert table.count("\\midrule") == 1 + 6
    assert table.count("\\textbf{20.0$\\times$}") == 6 + 1
    assert table.count("Baseline") == 6
    assert not re.search("eager|resizebox|scalebox", table)


def test_columns_are_chosen_by_title_key_or_option(gfnprof, paper):
    gfnprof.call(f"export {paper} --out t.md --columns env loss compile p95 Speed-up")
    lines = (gfnprof.home / "t.md").read_text().splitlines()
    assert "| env | loss | compile | p95 ms | Speed-up |" in lines
    assert "| line | tb | step | 2.00 | 20.0× |" in lines
    assert "Did you mean 'speedup'?" in gfnprof.call(f"export {paper} --out t.md --columns speedpu", status=2)[1]


def test_the_comparison_s_csv_ends_with_the_options(gfnprof, paper):
    gfnprof.call(f"export {paper} --out t.csv")
    rows = rows_of(gfnprof, "t.csv")
    assert list(rows[0])[:4] == ["Group", "Case", "Median ms", "Speed-up"]
    assert [rows[17][key] for key in ("env", "loss", "compile", "batch_size")] == ["bitseq_mlp", "db", "step", "32"]


def test_the_table_of_iterations_is_tidy(gfnprof):
    warmup = {"warmup": {"ms": [99], "loss": [7], "transitions": [100]}}
    file = save(gfnprof, repeats(10, 2, extra=warmup), repeats(4, 1, compile="step"))
    gfnprof.call(f"export {file} --table iterations --out t.csv")
    rows = rows_of(gfnprof, "t.csv")
    assert list(rows[0])[:7] == ["run", "repeat", "iteration", "warmup", "ms", "loss", "transitions"]
    assert len(rows) == 21 + 21 + 20
    keys = ("repeat", "iteration", "warmup", "ms", "loss", "sample_ms", "compile", "option_loss")
    assert [rows[0][key] for key in keys] == ["0", "1", "true", "99", "7", "", "eager", "tb"]
    assert [rows[23][key] for key in keys] == ["1", "3", "false", str(10 * JITTER[1]), "19", "1", "eager", "tb"]
    assert "ends in .csv" in gfnprof.call(f"export {file} --table iterations --out t.tex", status=2)[1]


@pytest.mark.parametrize(
    ("arguments", "warning"),
    [
        ("--out t.tex --log", "--log has no effect on a .tex file"),
        ("--out t.csv --title T", "--title has no effect on a .csv file"),
        ("--out t.md --label a", "--label has no effect on a .md file"),
        ("--out t.json --rename step=a", "--rename has no effect on a .json file"),
        ("--data d.csv --figure phases --per-transition", "--per-transition has no effect on the phases figure"),
    ],
)
def test_a_flag_that_cannot_apply_is_warned_of(gfnprof, swept, arguments, warning):
    assert warning in gfnprof.call(f"export {swept} {arguments}")[1]


@needs_qt
def test_a_speed_up_s_axis_is_logarithmic_if_asked(gfnprof):
    file = save(gfnprof, repeats(40), repeats(2, compile="step"))
    assert "0" in svg_of(gfnprof, f"{file} --figure speedup")[1]
    assert {"0", "1", "10"} & set(svg_of(gfnprof, f"{file} --figure speedup --log")[1]) == {"1", "10"}


@needs_qt
@pytest.mark.parametrize("kind", KINDS)
def test_a_new_name_replaces_the_word_everywhere(gfnprof, kind):
    cases = [
        repeats(ms * size, compile=mode, batch_size=size)
        for mode, ms in [("eager", 9), ("step", 2)]
        for size in (8, 32)
    ]
    texts = " ".join(svg_of(gfnprof, f"{save(gfnprof, *cases)} --figure {kind} --rename eager=Baseline")[1])
    assert "Baseline" in texts
    assert "eager" not in texts


def test_a_caption_names_the_engine_and_keeps_the_warnings(gfnprof):
    busy = {"load_1min": 9}
    native = save(gfnprof, repeats(10, machine=busy), repeats(2, compile="step", machine=busy))
    caption = gfnprof.call(f"export {native} --figure speedup --caption -")[0]
    assert caption.startswith("C++ engine · HyperGrid · TB")
    for part in (
        "not Python or torch.compile",
        "“step” is a hand-fused iteration",
        "LibTorch 2.10.0",
        "Warning:",
        "busy",
    ):
        assert part in caption
    python = save(gfnprof, repeats(10, backend="torchgfn"), repeats(8, backend="torchgfn", compile="loss"))
    gfnprof.call(f"export {python} --out t.tex --caption caption.tex")
    caption = (gfnprof.home / "caption.tex").read_text()
    assert "torchgfn" in caption
    assert "``loss'' is" in caption
    assert "95\\%" in caption
    assert "C++" not in caption


def test_two_sweeps_are_named_by_their_files(gfnprof):
    save(gfnprof, repeats(2, sweep="a"), name="before.json")
    save(gfnprof, repeats(46, sweep="b"), name="after.json")
    assert (
        "after.json is slower: it takes 23.0× as long as before.json"
        in gfnprof.call("compare before.json after.json")[0]
    )


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("tb", ["a"]),
        ("subt", ["b"]),
        ("batch_size=64", ["b"]),
        ("--batch-size=6", []),
        ("2026-03", ["a"]),
        ("#paper", ["b"]),
    ],
)
def test_a_search_takes_whole_words_options_dates_and_tags(gfnprof, query, found):
    first = repeats(2, 1, batch_size=640, extra={"id": "a", "started": "2026-03-15T12:00:00.000000Z"})
    extra = {"id": "b", "started": "2026-04-15T12:00:00.000000Z", "tags": ["paper"]}
    gfnprof.call("import " + save(gfnprof, first, repeats(2, 1, loss="subtb", batch_size=64, extra=extra)))
    assert [run["id"] for run in json.loads(gfnprof.call(f"list '--search={query}' --json -")[0])["runs"]] == found


@needs_qt
def test_a_study_with_long_names_keeps_its_axis_and_its_column(gfnprof):
    cases = [
        repeats(ms, 3, env=env, loss=loss, compile=mode, debug=env.startswith("bitseq"))
        for env in ("hypergrid", "line", "bitseq_recurrent", "bitseq_mlp", "diffusion")
        for loss in ("tb", "subtb", "db")
        for mode, ms in [("eager", 10), ("loss", 9), ("estimators", 7), ("both", 6)]
    ]
    for run in cases[1]:
        run["timed"]["ms"][::5] = [90] * 4
    file = save(gfnprof, *cases)
    inches, texts = svg_of(gfnprof, f"{file} --figure speedup --width 3.25 --no-caption")
    assert inches < 4
    assert {"Bits, LSTM · SubTB · debug on", "*"} <= set(texts)
    gfnprof.call(f"export {file} --out t.tex")
    table = (gfnprof.home / "t.tex").read_text()
    assert (table.count("\\begin{table"), table.count("{@{}lrrr@{}}"), table.count("{*}1.11")) == (1, 2, 1)
    assert "all iterations added up is over a tenth" in table


def test_a_caption_has_no_advice_that_only_the_user_could_follow(gfnprof):
    file = save(gfnprof, repeats(10, 1), repeats(30, 1), repeats(2, 2, compile="step"))
    caption = gfnprof.call(f"export {file} --figure speedup --caption -")[0]
    assert caption.endswith("The repeats of eager disagree: their medians run from 10.0 to 30.0 ms.\n")


def test_a_sweep_is_known_by_its_id_or_by_the_name_that_it_was_given(gfnprof):
    sweeps = [
        repeats(ms, sweep=sweep, compile=mode) for sweep, ms in [("a", 4), ("b", 2)] for mode in ("eager", "step")
    ]
    gfnprof.call("import " + save(gfnprof, *sweeps))
    gfnprof.call("edit b --sweep-name after")
    assert "step: after is faster: 2.00× as fast as a " in gfnprof.call("compare a after --sweeps-apart")[0]
    assert "pooled from up to 2 sweeps" in gfnprof.call("export a after --out t.md --caption -")[0]
    gfnprof.call("edit a --name ours")
    assert "ours · step is the same" in gfnprof.call("compare a")[0]


def test_chosen_columns_never_leave_a_row_without_its_name(gfnprof, paper):
    gfnprof.call(f"export {paper} --out t.md --columns env speedup")
    assert "| Line · DB | step | line | 20.0× |" in (gfnprof.home / "t.md").read_text()
    gfnprof.call(f"export {paper} --out t.md --columns env loss compile speedup")
    assert "| Geometric mean of 6: step |  |  | 20.0× |" in (gfnprof.home / "t.md").read_text()
