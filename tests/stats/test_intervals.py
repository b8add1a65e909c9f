import random

import pytest
from pytest import approx

from fetchbench.grade.stats import mean_interval, median_interval, quantile
from fetchbench.grade.stats.intervals import t_critical


@pytest.mark.parametrize(
    ("passed", "n", "interval"),
    [
        (36, 45, (0.661770, 0.891039)),
        (45, 45, (0.921348, 1)),
        (0, 45, (0, 0.078652)),
        (1128, 1329, (0.828492, 0.867014)),
    ],
)
def test_wilson(passed, n, interval):
    scores = [1] * passed + [0] * (n - passed)
    assert mean_interval(scores) == approx(interval, abs=1e-6)


@pytest.mark.parametrize(
    ("df", "t"), [(1, 12.706205), (2, 4.302653), (7, 2.364624), (30, 2.042272), (1000, 1.962339)]
)
def test_t_table(df, t):
    assert t_critical(df) == approx(t, abs=1e-6)


def test_a_share_gets_the_same_kind_of_interval():
    assert mean_interval([0.25, 0.75] * 4) == approx((0.215216, 0.784784), abs=1e-6)  # as 4 of 8


@pytest.mark.parametrize("size", [1, 2, 4, 8, 32])
@pytest.mark.parametrize("blemish", [0, 0.5, 0.99])
def test_a_perfect_score_has_the_highest_lower_bound(size, blemish):
    pages = [n // size for n in range(32)]
    perfect, nearly = (mean_interval([1] * 31 + [last], pages) for last in (1, blemish))
    assert nearly[0] <= perfect[0] == approx(1 / (1 + 1.959964**2 * size / 32))


def test_grouped_questions_agree_with_statsmodels():
    """OLS(cov_type="cluster") gives 16.378 effective questions; proportion_confint the rest."""
    groups = "1111 110 0000 11 1 10 000 1111 01 1 110 00 111 0 1101"
    values = [int(digit) for group in groups.split() for digit in group]
    pages = [page for page, group in enumerate(groups.split()) for _ in group]
    assert mean_interval(values, pages) == approx((0.380279, 0.806647), abs=1e-6)


@pytest.mark.parametrize("alike", [0, 0.5, 1])
def test_the_interval_holds_the_truth_however_alike_a_page_is(alike):
    rng, pages, held = random.Random(1), [n // 6 for n in range(90)], 0
    for _ in range(400):
        whole = [rng.random() < 0.8 for _ in range(15)]
        values = [whole[page] if rng.random() < alike else rng.random() < 0.8 for page in pages]
        low, high = mean_interval(values, pages)
        held += low <= 0.8 <= high
    assert held / 400 >= 0.93


def test_latency_figures():
    assert quantile([12, 15, 11, 90, 14, 13, 40, 16], 0.95) == approx(72.5)  # as numpy.percentile
    assert median_interval(range(1, 101)) == (40, 61)  # the binomial tables' order statistics
    assert median_interval([3, 1, 2, 5, 4]) is None


def test_too_little_data_gives_no_interval():
    assert mean_interval([]) is None
