"""Tables and chances as people really write them."""

import json
from pathlib import Path

import numpy as np
import pytest

from lastknown import InputError, odds
from lastknown.odds.chances import read_chance

JOBS = "job,days\na,10\nb,20\nc,30\nd,40\ne,50\n"
PROBLEM = "evidence,A,B\nprior,90%,10%\n"
SHARES = "kind,share\nlow,10%\nlow,12%\nhigh,80%\nhigh,70%\n"


@pytest.fixture
def classify(cli):
    def run(known, new):
        Path("known.csv").write_text(known)
        Path("new.csv").write_text(new)
        return cli("odds", "classify", "known.csv", "new.csv", "--label", "kind")

    return run


@pytest.fixture
def forecast(cli):
    def run(text, *words):
        Path("jobs.csv").write_text(text)
        return cli("odds", "forecast", "2", "--cases", "jobs.csv", "--seen", "survived", *words)

    return run


@pytest.fixture
def weigh(cli):
    def run(rows):
        Path("a.csv").write_text(PROBLEM + rows)
        return cli("odds", "weigh", "a.csv", "--json")

    return run


def test_training_decides_what_a_dash_means(classify):
    known = "kind,test\n" + "sick,+\n" * 4 + "well,-\n" * 4
    assert "well  83.3%" in classify(known, "id,test\n1,-\n")[1]


@pytest.mark.parametrize(
    ("known", "new", "message"),
    [
        (SHARES, "share\n12\n", "new.csv, line 2, column 'share': '12' has no % sign"),
        (SHARES.replace("%", ""), "share\n12%\n", "known.csv, line 2"),
        (SHARES + "low,11\n", "share\n12%\n", "known.csv, line 6"),
        (SHARES.replace("%", "$"), "share\n€12\n", "has no $ sign"),
    ],
)
def test_a_column_is_written_one_way(classify, known, new, message):
    assert message in classify(known, new)[2]


def test_zero_needs_no_percent_sign(classify):
    assert "2 low" in classify(SHARES, "share\n0\n12%\n")[1]


@pytest.mark.parametrize(
    "text",
    [
        *(JOBS + foot for foot in ("Total days,150\n", "Total,150\nMax,50\n", ",150\n")),
        JOBS + "Average time,30\n",
        JOBS + "Subtotal,150\nf,7\n",
        "days\n10\n20\n30\n40\n100\n",
    ],
)
def test_summaries_are_not_cases(forecast, text):
    status, _, error = forecast(text)
    assert status == 1
    assert "remove" in error.lower()


@pytest.mark.parametrize("foot", ["Total Recall,113\n", "Mean Girls,97\n", ",45\n", "Max,50\n"])
def test_cases_may_look_like_summaries(forecast, foot):
    assert "6 past cases (column 'days' of jobs.csv)" in forecast(JOBS + foot)[1]


def test_job_numbers_are_not_totals(forecast):
    text = "job,days\n1,1 day\n2,20 days\n3,30 days\n"
    assert "--column" in forecast(text)[2]
    assert "--column" in forecast("job,time\n1,1:30\n2,2:10\n3,0:45\n")[2]
    assert "(column 'days' of jobs.csv, in days)" in forecast(text, "--column", "days")[1]
    assert "mixes days and weeks" in forecast(text + "4,2 weeks\n", "--column", "days")[2]


@pytest.mark.parametrize(
    ("rows", "chance"),
    [
        ("prior (sceptic),99%,1%\navailable test: x,20%,80%\n", 0.9),
        ("Prior conviction,20%,80%\n", 9 / 13),
        ("posterior fracture,20%,80%\n", 9 / 13),
        ("likelihood ratio: x,1,4\n", 9 / 13),
        ("# of heads > 5,20%,80%\n", 9 / 13),
    ],
)
def test_kinds_of_row(weigh, rows, chance):
    assert json.loads(weigh(rows)[1])["posterior"]["A"] == pytest.approx(chance)


@pytest.mark.parametrize("name", ["posterior", "Posterior probability", "posterior after clue"])
def test_a_posterior_is_not_evidence(weigh, name):
    assert "line 3: a posterior" in weigh(f"{name},69%,31%\nclue,50%,25%\n")[2]


@pytest.mark.parametrize("prior", [[0.9, 0.1], ["90%", "10%"], [85, 15], ["1%", "rest"], [0.5] * 2])
def test_chances_are_not_names(prior):
    with pytest.raises(InputError, match="look like their chances"):
        odds.weigh(prior)


@pytest.mark.parametrize("names", [[4, 6, 8], [0, 1], [0.3, 0.5, 0.7]])
def test_numbers_may_be_names(names):
    assert list(odds.weigh(names).posterior) == names


@pytest.mark.parametrize(
    ("text", "chance"),
    [
        ("1 in a hundred thousand", 1e-5),
        ("two per thousand", 0.002),
        ("5 per 100,000", 5e-5),
        ("80 percent", 0.8),
        ("1:99", 0.01),
        ("50:50", 0.5),
    ],
)
def test_plain_chances(text, chance):
    assert read_chance(text) == pytest.approx(chance)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prior": "50/50"}, "write 50% for odds, or '50 of 50'"),
        ({"prior": "30/70"}, "write 30% for odds"),
        ({"prior": "1"}, "1% or 100%"),
        ({"false_positive": "1"}, "1% or 100%"),
        ({"prior": "1:3"}, "1 in 4"),
        ({"prior": "1 in one thousand two hundred"}, "write one like 1%"),
    ],
)
def test_ambiguous_chances(given, message):
    usual = {"prior": "1%", "sensitivity": "50/50", "false_positive": "10%"}
    assert odds.diagnose(**usual).accuracy.sensitivity.counts == (50, 50)
    with pytest.raises(InputError, match=message):
        odds.diagnose(**usual | given)


def test_masked_values_are_missing():
    totals = np.ma.masked_equal([10, 20, 30, 9999, 9999, 9999, 9999], 9999)
    assert odds.forecast(5, totals, seen="survived").median == pytest.approx(20)
    assert odds.generalise(totals[2:], {"a": [30], "b": [30, 31]}).examples == [30]
    with pytest.raises(InputError, match="masked"):
        odds.weigh(["a", "b"], log_likelihoods=np.ma.masked_equal([[0, -9.0]], -9))
    with pytest.raises(InputError):
        odds.weigh(["a", "b"], [odds.Evidence("x", np.ma.masked_equal([0.5, 1], 1))])


@pytest.mark.parametrize("form", [lambda column: column[:, None], lambda column: {"x": column}])
def test_the_classifier_ignores_what_is_masked(form):
    column, labels = np.array([1, 2, 99, 8, 9, 7.0]), list("aaabbb")
    masked, missing = np.ma.masked_equal(column, 99), np.where(column == 99, np.nan, column)
    one, other = (
        odds.NaiveBayes().fit(form(x), labels).predict_proba(form(x)) for x in (masked, missing)
    )
    assert one == pytest.approx(other)
    with pytest.raises(InputError, match="not missing"):
        odds.NaiveBayes().fit(form(column), np.ma.masked_equal([0, 0, 9, 1, 1, 1], 9))
