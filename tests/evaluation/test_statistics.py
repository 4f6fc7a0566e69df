import random

import numpy as np
import pytest
from scipy import stats

from tests.support.evaluations import scored
from workbench.evaluation.baseline import baseline_of
from workbench.evaluation.statistics import change_interval, holm, mcnemar, wilson
from workbench.evaluation.summary import summarise
from workbench.evaluation.wording import percent, remarks, statements


@pytest.mark.parametrize("total", [1, 2, 7, 48, 300, 100_000])
def test_the_interval_is_scipys(total):
    for passed in {0, 1, total // 3, total - 1, total}:
        expected = stats.binomtest(passed, total).proportion_ci(method="wilson")
        assert wilson(passed / total, total) == pytest.approx((expected.low, expected.high), abs=1e-12)


@pytest.mark.parametrize(
    "split", [(0, 1), (5, 0), (6, 0), (22, 1), (22, 5), (9, 9), (470, 530), (500, 501), (30_000, 30_700), (2000, 0)]
)
def test_the_p_value_is_scipys(split):
    assert mcnemar(*split) == pytest.approx(stats.binomtest(split[0], sum(split)).pvalue, rel=1e-8)


def test_holm_steps_down_and_never_falls():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize(("cases", "repeats", "columns"), [(20, 1, 2), (150, 1, 2), (40, 4, 2), (60, 1, 5)])
def test_equally_good_prompts_are_called_different_at_most_one_time_in_twenty(cases, repeats, columns):
    """Each prompt has its own luck with each case, which no number of repeats averages out."""
    chance, trials, alarms = random.Random(1), 600, 0
    for _ in range(trials):
        ease = [chance.uniform(0.3, 1) for _ in range(cases)]
        odds = [[chance.betavariate(each, 1.001 - each) for each in ease] for _ in range(columns)]
        marks = [["".join("PF"[chance.random() > p] for _ in range(repeats)) for p in column] for column in odds]
        alarms += any(each.comparison.verdict != "unclear" for each in summarise(scored(*marks)).columns[1:])
    assert 0 < alarms <= trials * 0.05


@pytest.mark.parametrize(("cases", "fixing", "breaking"), [(15, 0.1, 0.02), (50, 0.2, 0.1), (300, 0.02, 0.0)])
def test_the_interval_of_a_change_holds_the_truth(cases, fixing, breaking):
    draws = np.random.default_rng(1).choice([1, -1, 0], (3000, cases), p=[fixing, breaking, 1 - fixing - breaking])
    held = [low <= fixing - breaking <= high for low, high in map(change_interval, draws.tolist())]
    assert 0.93 <= np.mean(held) < 1


def test_the_case_is_the_unit_and_errors_are_left_out():
    results = scored(["PPP", "PFF", "EEE", "FFE"], ["PPF", "PPF", "PPP", "PEE"])
    first, second = summarise(results).columns
    assert (first.cases, first.rate, first.interval) == (3, pytest.approx(4 / 9), pytest.approx(wilson(4 / 9, 3)))
    assert (first.counts["passed"], first.counts["failed"], first.counts["error"]) == (4, 4, 4)
    assert (second.comparison.fixed, second.comparison.broken, second.comparison.pairs) == ({1, 3}, {0}, 3)
    assert (first.flaky, second.flaky) == ((1,), (0, 1))
    assert "2 cases are flaky: their repeats disagree." in remarks(results, summarise(results))


def test_a_baseline_with_other_repeats_gives_no_verdict_where_that_would_tilt_it():
    """Both pass 4 times in 5, yet one try is above a case's rate of 80% four times as often as below it."""
    once = scored("PPPPF" * 10)
    summary = summarise(once, baseline_of(scored(["PPPPF"] * 50), "b.json"))
    assert summary.columns[0].comparison.verdict == "unclear"
    assert "same number of repeats" in str(statements(once, summary)[0])
    assert summarise(once, baseline_of(scored(["PPPPP"] * 50))).columns[0].comparison.verdict == "worse"


def test_the_verdict_is_corrected_for_the_number_of_comparisons():
    main, helped = "PFFFFFF", "PPPPPPP"
    alone, among = summarise(scored(main, helped)), summarise(scored(main, helped, main))
    assert (alone.columns[1].comparison.verdict, among.columns[1].comparison.verdict) == ("better", "unclear")
    assert among.columns[1].comparison.p_value == 2 / 64


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        (["PPFFFFFFFF", "PPPPPPPPPF"], "“v1” beats “main” by 70.0 points. It fixes 7 cases and breaks 0 (+70.0"),
        (["PPPPPPPPPF", "PPFFFFFFFF"], "“v1” trails “main” by 70.0 points. It fixes 0 cases and breaks 7 (−70.0"),
        (["PPFF", "PPPF"], "“v1” breaks no case against “main”, but its gain could be chance. It fixes 1 case "),
        (["PPFF", "PFPP"], "“v1” and “main” are too close to tell. It fixes 2 cases and breaks 1 "),
        (["PPFF", "PE P"], "It fixes 1 case and breaks 0 of the 2 that both scored"),
        (["PPFFFFFFFF", "  PPPPPPPP"], "“v1” cannot be compared with “main” yet."),
        (["PPPF"], "“main” passes 75.0% of 4 cases."),
        (["UU", "UU"], "Nothing was checked."),
        (["EE"], "Nothing could be scored. Down."),
    ],
)
def test_the_result_is_one_sentence(columns, said):
    results = scored(*columns)
    [statement] = statements(results, summarise(results))
    assert said in str(statement)


def test_only_everything_is_a_hundred_percent():
    assert [percent(rate) for rate in (0, 0.0001, 0.9999, 1)] == ["0.0%", "0.1%", "99.9%", "100.0%"]
