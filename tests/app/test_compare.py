"""`compare`, on runs whose numbers are made here."""

import csv
import json
import os
import re
import statistics
import xml.etree.ElementTree as ET

import pytest

from support.made_runs import JITTER, repeats, save

needs_qt = pytest.mark.skipif(os.environ.get("GFNPROF_GUI") == "0", reason="this build draws no figures")


def compare(gfnprof, arguments, status=0):
    return json.loads(gfnprof.call(f"compare {arguments} --json -", status)[0])


def test_a_difference_has_its_interval_verdict_and_reasons(gfnprof):
    file = save(gfnprof, repeats(10), repeats(4, compile="step", seconds=3), repeats(10.05, compile="loss", seconds=1))
    result = compare(gfnprof, f"{file} --target-l1 0.6 --target-loss 10")
    step, loss = result["comparisons"]
    assert (step["baseline"], step["candidate"], step["verdict"]) == ("eager", "step", "faster")
    assert step["ci_low"] < step["speedup"] == pytest.approx(2.5) != step["ci_high"] < 2.55
    assert step["payoff_iterations"] in (500, 501)
    assert (step["options"], step["warnings"]) == (["compile eager → step"], [])
    assert [(row["name"], round(row["share"], 9)) for row in step["phases"]] == [("backward", 1), ("sample", 0)]
    assert (step["operators"][0]["baseline_ms"], step["operators"][0]["candidate_ms"]) == (10, 4)
    assert (loss["verdict"], loss["payoff_iterations"]) == ("same", None)
    # The loss is 10 or less from the 11th iteration on, and so in five of the last nine at the 15th.
    assert [result["cases"][1][key] for key in ("seconds_to_l1", "seconds_to_loss")] == pytest.approx([0.04, 0.06])
    out, _ = gfnprof.call(f"compare {file}")
    assert "step is faster: 2.50× as fast as eager (95% interval" in out
    assert "Compiling takes 1.00 s and never pays off." in out

    assert compare(gfnprof, f"{file} --noise 0.5")["comparisons"][1]["verdict"] == "inconclusive"
    for baseline in ("step", "compile=STEP", result["cases"][1]["runs"][2]):
        against = compare(gfnprof, f"{file} --baseline {baseline}")["comparisons"][0]
        assert (against["candidate"], against["speedup"], against["verdict"]) == ("eager", pytest.approx(0.4), "slower")
    assert "eager; step; loss" in gfnprof.call(f"compare {file} --baseline nothing", status=2)[1]


def test_one_repeat_is_too_few_and_unfinished_runs_are_left_out(gfnprof):
    failed = repeats(1, 1, compile="both", extra={"status": "failed"})
    result = compare(gfnprof, save(gfnprof, repeats(10, 1), repeats(2, 1, compile="step"), failed))
    (only,) = result["comparisons"]
    assert [only[key] for key in ("speedup", "ci_low", "ci_high", "verdict")] == [5, None, None, "inconclusive"]
    assert "too few" in only["sentence"]
    assert result["left_out"] == [failed[0]["id"]]
    assert "nothing to compare" in gfnprof.call(f"compare {save(gfnprof, repeats(10))}", status=1)[1]


def test_a_matrix_is_grouped_and_ends_with_a_geometric_mean(gfnprof):
    cases = [repeats(5, compile="step"), repeats(10), repeats(80, env="line"), repeats(10, env="line", compile="step")]
    result = compare(gfnprof, save(gfnprof, *cases))
    assert [(row["baseline"], round(row["speedup"], 9)) for row in result["comparisons"]] == [
        ("HyperGrid · eager", 2),
        ("Line · eager", 8),
    ]
    (mean,) = result["geometric_means"]
    assert (mean["label"], mean["groups"], mean["speedup"]) == ("step", 2, pytest.approx(4))


def test_an_outlying_repeat_is_flagged_and_moves_nothing(gfnprof):
    runs = repeats(5, compile="step")
    runs[1]["timed"] |= {"ms": [50] * 20, "phases": {}}
    result = compare(gfnprof, save(gfnprof, repeats(10), runs))
    assert result["cases"][1]["outlying_runs"] == [runs[1]["id"]]
    assert result["cases"][1]["mean_ms"] == pytest.approx(14, rel=0.01)
    assert result["comparisons"][0]["speedup"] == pytest.approx(2)
    assert result["cases"][1]["std_ms"] == pytest.approx(statistics.stdev(ms for r in runs for ms in r["timed"]["ms"]))
    for baseline in ("eager", "step"):
        assert (
            f"Outliers of step, which are kept: run {runs[1]['id']}"
            in gfnprof.call(f"compare runs.json --baseline {baseline}")[0]
        )


def test_a_value_as_the_baseline_pairs_cases_that_differ_in_that_alone(gfnprof):
    cases = [
        repeats(ms * slower * size / 8, compile=mode, loss=loss, batch_size=size, seconds=size * (mode == "step"))
        for mode, ms in [("eager", 10), ("step", 2)]
        for loss, slower in [("tb", 1), ("db", 3)]
        for size in (8, 16)
    ]
    file = save(gfnprof, *cases)
    for baseline, speedup in [("batch_size=8", 0.5), ("db", 3), ("step", 0.2)]:
        rows = compare(gfnprof, f"{file} --baseline {baseline}")["comparisons"]
        assert [row["speedup"] for row in rows] == pytest.approx([speedup] * 4)
    assert "pays off" not in gfnprof.call(f"compare {file} --baseline batch_size=8 --fail-if-slower 5", status=1)[0]
    file = save(gfnprof, *cases, repeats(1, env="line"))
    assert "could not be checked" in gfnprof.call(f"compare {file} --baseline step --fail-if-slower 900", status=1)[1]


@needs_qt
def test_a_linear_axis_ends_near_its_data_and_captions_name_only_what_is_drawn(gfnprof):
    file = save(gfnprof, repeats(10), repeats(4, compile="step"))
    for kind, largest in [("phases", 10), ("quality", 1)]:
        gfnprof.call(f"export {file} --figure {kind} --out f.svg")
        texts = [each.text for each in ET.parse(gfnprof.home / "f.svg").iter("{http://www.w3.org/2000/svg}text")]
        assert max(float(text) for text in texts if re.fullmatch(r"[\d.]+", text)) == largest
        assert "geometric" not in " ".join(texts)


def test_an_output_never_destroys_an_input(gfnprof):
    file = save(gfnprof, repeats(10), repeats(4, compile="step"))
    before = (gfnprof.home / file).read_bytes()
    for command in ("compare {0} --json ./{0}", "export {0} --data {0}", "trace {0} --out {0}"):
        assert "also an input" in gfnprof.call(command.format(file), status=2)[1]
    assert (gfnprof.home / file).read_bytes() == before


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"machine": {"cpu": "Other"}}, "different machines: cpu Test CPU → Other"),
        ({"machine": {"torch": "2.11.0"}}, "versions differ: torch 2.10.0 → 2.11.0"),
        ({"machine": {"load_1min": 4}}, "busy at the start of 5 of 5 runs"),
        ({"transitions": 50}, "50 transitions an iteration against 100. Per transition the speed-up is 1.00×"),
        ({"extra": {"timed": {"ms": [9] * 4 + [5] * 16}}}, "had not settled"),
        ({"sweep": "another"}, "not run interleaved"),
    ],
)
def test_an_unfair_comparison_has_its_warning(gfnprof, change, warning):
    (row,) = compare(gfnprof, save(gfnprof, repeats(10), repeats(5, compile="step", **change)))["comparisons"]
    assert [warning in each for each in row["warnings"]] == [True]


@pytest.mark.parametrize("recorded", [{"blas": "mkl"}, {}])
def test_another_blas_has_a_warning_and_its_runs_are_not_pooled(gfnprof, recorded):
    usual, free = repeats(10, machine=recorded), repeats(12, machine={"blas": "generic"})
    (row,) = compare(gfnprof, save(gfnprof, usual, free))["comparisons"]
    assert "Their versions differ: blas mkl → generic." in row["warnings"]


def test_a_run_that_names_no_blas_pools_with_those_on_mkl(gfnprof):
    runs = repeats(10)
    runs[0]["machine"]["blas"] = "mkl"
    assert len(compare(gfnprof, save(gfnprof, runs, repeats(2, compile="step")))["cases"]) == 2


def test_a_case_that_its_peer_lacks_does_not_mix_the_scenarios_of_the_others(gfnprof):
    times = [("native", 6, 1), ("gfnx", 6, 3), ("native", 10, 4), ("gfnx", 10, 8), ("native", 12, 9)]
    cases = [repeats(ms, backend=name, compile="step", env="ising", ising_size=size) for name, size, ms in times]
    rows = compare(gfnprof, save(gfnprof, *cases))["comparisons"]
    assert [row["speedup"] for row in rows] == pytest.approx([1 / 3, 4 / 8])


@pytest.mark.parametrize(("loss", "is_unlike"), [("fm", True), ("tb", False)])
def test_torchgfn_s_flow_matching_is_called_unlike_work(gfnprof, loss, is_unlike):
    file = save(gfnprof, repeats(10, loss=loss), repeats(30, loss=loss, backend="torchgfn"))
    (row,) = compare(gfnprof, file)["comparisons"]
    assert any("once for each allowed action" in warning for warning in row["warnings"]) == is_unlike


def test_fail_if_slower_compares_today_with_yesterday(gfnprof):
    save(gfnprof, repeats(10), repeats(2, compile="step"), name="old.json")
    save(gfnprof, repeats(10, sweep="new"), repeats(2.2, sweep="new", compile="step"), name="new.json")
    assert "takes 10.0% longer" in gfnprof.call("compare old.json new.json --fail-if-slower 5", status=1)[1]
    assert [row["verdict"] for row in compare(gfnprof, "old.json new.json --fail-if-slower 15%")["comparisons"]] == [
        "same",
        "slower",
    ]
    gfnprof.call("compare new.json old.json --fail-if-slower 5")


def with_iterations(runs, ms, group=None):
    """Gives the runs these times, all of which beyond 1 ms lie in `backward`. In a group, a turn has five of them."""
    for index, run in enumerate(runs):
        times = [each * JITTER[index] for each in ms]
        phases = {"sample": [1] * len(ms), "backward": [each - 1 for each in times]}
        run["config"]["n_iterations"] = len(ms)
        run["timed"] = {"ms": times, "transitions": [100] * len(ms), "phases": phases}
        run["turns"] = [{"group": f"{group}{index}", "first": 0, "counts": [5] * (len(ms) // 5)}] if group else []
    return runs


@pytest.mark.parametrize(("group", "count"), [(None, 1), (None, 5), ("g", 1), ("g", 5)])
def test_periodic_work_is_not_hidden_by_the_median(gfnprof, group, count):
    steady = with_iterations(repeats(20, count), [20] * 100, group)
    sleeping = with_iterations(repeats(20, count, compile="step"), ([20] * 9 + [620]) * 10, group)
    (row,) = compare(gfnprof, save(gfnprof, steady, sleeping) + " --fail-if-slower 5", status=1)["comparisons"]
    assert (row["paired"], row["speedup"], row["total_speedup"]) == (bool(group), pytest.approx(1), pytest.approx(0.25))
    assert row["verdict"] == ("slower" if group or count > 1 else "inconclusive")
    assert "0.250× as fast as eager in total" in row["sentence"]
    assert ("slower in total" in gfnprof.call("compare runs.json")[0]) == (row["verdict"] == "slower")
    assert "one in every 10, which take 620 ms each, mostly in backward" in row["sentence"]


@pytest.mark.parametrize(("group", "count"), [(None, 1), (None, 5), ("g", 1), ("g", 5)])
def test_a_lone_spike_fails_no_check(gfnprof, group, count):
    steady = with_iterations(repeats(20, count), [20] * 100, group)
    spiked = with_iterations(repeats(20, count, compile="step"), [20] * 100, group)
    spiked[0]["timed"]["ms"][40] = 6000
    (row,) = compare(gfnprof, save(gfnprof, steady, spiked) + " --fail-if-slower 5")["comparisons"]
    assert row["verdict"] == "inconclusive"


def test_the_reasons_add_up_to_the_gap_between_the_medians(gfnprof):
    """The means of the phases would add up to a gap of 33 ms."""
    slow = with_iterations(repeats(40), ([40] * 9 + [70]) * 10)
    fast = with_iterations(repeats(10, compile="step"), [10] * 100)
    (row,) = compare(gfnprof, save(gfnprof, slow, fast))["comparisons"]
    assert sum(part["candidate_ms"] - part["baseline_ms"] for part in row["phases"]) == pytest.approx(-30, rel=1e-4)
    assert [(part["name"], part["beyond_noise"]) for part in row["phases"]] == [("backward", True), ("sample", False)]
    assert "−30.0 ms between the medians: backward −30.0 ms (100%)" in gfnprof.call("compare runs.json")[0]


def test_medians_that_disagree_are_never_pooled_in_silence(gfnprof):
    save(gfnprof, repeats(56.5), repeats(2, compile="step"), name="old.json")
    save(gfnprof, repeats(16.9, sweep="new"), repeats(2, sweep="new", compile="step"), name="new.json")
    out, _ = gfnprof.call("compare old.json new.json")
    assert "The sweeps of eager disagree: their medians run from 16.9 to 56.5 ms" in out
    assert "--sweeps-apart" in out
    gfnprof.call("export old.json new.json --out t.md")
    assert "Warning: The sweeps of eager disagree" in (gfnprof.home / "t.md").read_text()

    low, high = repeats(16.9, 1), repeats(56.5, 1)
    gfnprof.call("import " + save(gfnprof, low, high, repeats(2, compile="step")))
    offer = re.search(r"`gfnprof (compare .*?)` compares the two", gfnprof.call("compare runs.json")[0])[1]
    (row,) = compare(gfnprof, offer.removeprefix("compare "))["comparisons"]
    assert row["speedup"] == pytest.approx(16.9 / 56.5)


def test_the_first_sentence_has_both_ratios_where_the_work_differs(gfnprof):
    file = save(gfnprof, repeats(10, batch_size=16), repeats(20, batch_size=64, transitions=400))
    sentence = compare(gfnprof, file)["comparisons"][0]["sentence"]
    assert "is slower an iteration: 0.500×" in sentence
    assert sentence.endswith("it makes 4.00× the transitions, so per transition it is 2.00× as fast.")


@needs_qt
def test_a_case_has_one_median_and_one_speed_up_everywhere(gfnprof):
    eager, step = repeats(10), repeats(2, compile="step")
    with_iterations(eager[:2], [12] * 20)
    later = repeats(50, sweep="t", extra={"started": "2030-01-01T00:00:00.000000Z"})
    gfnprof.call("import " + save(gfnprof, eager, step, later, name="all.json"))
    file = save(gfnprof, eager, step)
    result = compare(gfnprof, file)
    medians = pytest.approx([case["median_ms"] for case in result["cases"]], rel=1e-5)
    listed = [run["versus_eager"]["speedup"] for run in gfnprof.runs("list") if run["config"]["compile"] == "step"]
    assert listed == pytest.approx([result["comparisons"][0]["speedup"]] * 5)

    def data_of(kind):
        gfnprof.call(f"export {file} --figure {kind} --out f.svg --data d.csv")
        return list(csv.DictReader((gfnprof.home / "d.csv").read_text().splitlines()))

    assert [float(row["value"]) for row in data_of("distribution") if row["part"] == "median and quartiles"] == medians
    phases = data_of("phases")
    assert [
        sum(float(row["value"]) for row in phases if row["series"] == mode) for mode in ("eager", "step")
    ] == medians


def test_a_paired_speed_up_far_from_the_ratio_of_the_medians_is_explained(gfnprof):
    """One disturbed round of the baseline moves its median across a step in the work."""
    base = with_iterations(repeats(20, 1), [10] * 50 + [40] * 45, "g")
    other = with_iterations(repeats(20, 1, compile="step"), [10] * 50 + [40] * 45, "g")
    base[0]["timed"]["ms"][:5] = [40 * JITTER[0]] * 5
    (row,) = compare(gfnprof, save(gfnprof, base, other))["comparisons"]
    assert row["speedup"] == pytest.approx(1)
    assert any("medians alone would give 4.00×" in warning for warning in row["warnings"])


def test_a_spike_neither_leads_the_sentence_nor_is_named_as_a_cause(gfnprof):
    before = with_iterations(repeats(5, 3), [5] * 40)
    after = with_iterations(repeats(4, 3, compile="step"), [4] * 40)
    after[0]["timed"]["ms"][20] = 1000
    result = compare(gfnprof, save(gfnprof, before, after))
    (row,) = result["comparisons"]
    assert row["sentence"].startswith("step is faster: 1.25× as fast as eager in a typical iteration")
    assert "The rest" not in row["sentence"]
    assert row["total_speedup"] == pytest.approx(result["cases"][0]["elapsed_s"] / result["cases"][1]["elapsed_s"])
