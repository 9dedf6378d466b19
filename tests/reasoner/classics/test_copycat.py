import os
import subprocess
import sys
from functools import cache
from statistics import fmean
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import LikewiseError
from likewise.reasoner.classics.copycat import solve, tally

RUNS = {"ijk": 150, "kji": 250, "mrrjjj": 250, "xyz": 250}


@cache
def classic(target):
    return {each.answer: each for each in tally("abc", "abd", target, RUNS[target])}


@pytest.mark.parametrize(
    ("target", "leader", "share"),
    [("ijk", "ijl", 0.980), ("kji", "kjh", 0.547), ("mrrjjj", "mrrkkk", 0.705), ("xyz", "xyd", 0.771)],
)
def test_the_published_answer_leads_by_about_its_published_share(target, leader, share):
    commonest = next(iter(classic(target).values()))
    assert commonest.answer == leader
    assert commonest.count / RUNS[target] == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize(
    ("target", "answer", "temperature"),
    [
        ("ijk", "ijl", 17),
        ("kji", "kjh", 14),
        ("kji", "kjj", 44),
        ("kji", "lji", 18),
        ("mrrjjj", "mrrkkk", 43),
        ("mrrjjj", "mrrjjjj", 20),
    ],
)
def test_answers_end_near_their_published_temperatures(target, answer, temperature):
    assert classic(target)[answer].temperature == pytest.approx(temperature, abs=5)


@pytest.mark.parametrize(("target", "insight"), [("mrrjjj", "mrrjjjj"), ("xyz", "wyz")])
def test_the_deep_answer_is_rare_yet_coolest(target, insight):
    recurring = [each for each in classic(target).values() if each.count >= 5]
    assert min(recurring, key=lambda each: each.temperature).answer == insight
    assert classic(target)[insight].count < RUNS[target] / 5


@pytest.mark.parametrize(
    ("target", "answer", "translated", "slippages"),
    [
        ("kji", "kjh", "the rightmost letter by its predecessor", {"successor -> predecessor"}),
        ("kji", "lji", "the leftmost letter by its successor", {"rightmost -> leftmost"}),
        ("mrrjjj", "mrrkkk", "the rightmost group by its successor", {"letter -> group"}),
        ("mrrjjj", "mrrjjjj", "the length of the rightmost group by its successor", {"letter-category -> length"}),
        ("xyz", "wyz", "the leftmost letter by its predecessor", {"first -> last", "successor -> predecessor"}),
    ],
)
def test_a_run_tells_how_the_rule_slipped(target, answer, translated, slippages):
    run = classic(target)[answer].coolest
    assert run.rule == "Replace the rightmost letter by its successor"
    assert run.translated_rule == f"Replace {translated}"
    assert slippages <= set(run.slippages)


def test_only_slippages_that_were_made_are_told():
    assert classic("ijk")["ijl"].coolest.slippages == ()
    assert "length -> letter-category" not in classic("mrrjjj")["mrrjjjj"].coolest.slippages


def test_the_end_of_the_alphabet_is_a_snag_and_does_not_wrap_round():
    assert "xya" not in classic("xyz")
    assert classic("xyz")["xyd"].coolest.rule == 'Replace the rightmost letter by "d"'


@pytest.mark.parametrize(
    ("initial", "modified", "target", "leaders"),
    [
        ("abc", "abd", "iijjkk", {"iijjll"}),
        ("abc", "abd", "rssttt", {"rssuuu"}),
        ("abc", "abd", "aababc", {"aababd", "aabbcd"}),
        ("abc", "abd", "xlg", {"xlh"}),
        ("abc", "abd", "m", {"n"}),
        ("abc", "qbc", "ijk", {"qjk"}),
        ("abc", "aqc", "ijk", {"iqk"}),
        ("bcd", "acd", "pqr", {"oqr"}),
        ("a", "b", "k", {"l"}),
    ],
)
def test_other_problems_get_their_natural_answers(initial, modified, target, leaders):
    assert tally(initial, modified, target, runs=20)[0].answer in leaders


def test_a_change_that_nothing_singles_out_ends_in_giving_up():
    run = solve("mmmmmm", "mmnmmm", "k")
    assert (run.answer, run.codelets, run.translated_rule) == (None, 20_000, "")


@given(
    st.text(ascii_lowercase, min_size=1, max_size=6), st.text(ascii_lowercase, min_size=1, max_size=6), st.integers()
)
def test_an_unchanged_string_leaves_the_target_unchanged(initial, target, seed):
    run = solve(initial, initial, target, seed)
    assert (run.answer, run.rule) == (target, "Change nothing")


@given(st.text("jkl", min_size=1, max_size=7), st.integers())
def test_a_change_to_an_unrelated_letter_only_ever_writes_that_letter(target, seed):
    run = solve("abc", "abq", target, seed)
    assert all(new in (old, "q") for old, new in zip(target, run.answer, strict=True))
    assert 0 <= run.temperature <= 100


def test_a_tally_sums_up_the_runs_from_its_seed_on():
    runs = [solve("abc", "abd", "kji", seed) for seed in range(7, 27)]
    answers = tally("abc", "abd", "kji", runs=20, seed=7)
    assert {each.answer for each in answers} == {run.answer for run in runs}
    assert answers[0].count > answers[-1].count
    for each in answers:
        alike = [run for run in runs if run.answer == each.answer]
        assert each.count == len(alike)
        assert each.temperature == pytest.approx(fmean(run.temperature for run in alike))
        assert each.coolest == min(alike, key=lambda run: run.temperature)


def test_a_tally_reports_each_run_as_progress():
    totals = []

    def progress(steps, total):
        for step in steps:
            totals.append(total)
            yield step

    tally("abc", "abd", "ijk", runs=3, progress=progress)
    assert totals == [3, 3, 3]


def test_a_seed_gives_the_same_runs_in_any_process():
    script = "from likewise.reasoner.classics.copycat import tally; print(tally('abc', 'abd', 'xxyyzz', runs=3))"
    expected = f"{tally('abc', 'abd', 'xxyyzz', runs=3)}\n"
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == expected


def test_capitals_are_read_as_small_letters():
    assert solve("ABC", "abD", "IjK") == solve("abc", "abd", "ijk")


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (("", "abd", "ijk"), "initial string is empty. Give at least one letter"),
        (("abc", "abd", ""), "target string is empty"),
        (("abc", "ab4", "ijk"), "modified string 'ab4' holds '4'. Use only the letters a to z"),
        (("abc", "abd", "café"), "holds 'é'"),
        (("abc", "abcd", "ijk"), "differ in length. Make them equally long"),
        (("abc", "cba", "ijk"), "differ in 2 letters. Change one at most"),
        (("abc", "abd", "k" * 41), "41 characters. Shorten it to 40"),
    ],
)
@pytest.mark.parametrize("call", [solve, tally])
def test_a_bad_problem_is_refused_with_a_remedy(call, problem, message):
    with pytest.raises(LikewiseError, match=message):
        call(*problem)


@pytest.mark.parametrize("runs", [0, -1, 100_001])
def test_a_run_count_out_of_range_is_refused(runs):
    with pytest.raises(LikewiseError, match="from 1 to 100,000"):
        tally("abc", "abd", "ijk", runs)


def test_the_command_tallies_and_explains(likewise):
    asked = "classics", "copycat", "abc", "abd", "ijk", "--runs", 10
    answers = likewise(*asked, "--json").json()
    assert (answers[0]["answer"], sum(each["count"] for each in answers)) == ("ijl", 10)
    assert "Replace the rightmost letter by its successor" in likewise(*asked).out
