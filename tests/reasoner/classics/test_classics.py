import json
import subprocess
import sys
import tracemalloc
from itertools import combinations, permutations
from statistics import fmean, pvariance
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata, spearmanr

from likewise import LikewiseError
from likewise.reasoner.classics.complexity import Counts, judge
from likewise.reasoner.classics.evans import Puzzle, solve
from likewise.reasoner.classics.figures import SHAPES, FigureObject
from likewise.reasoner.classics.iterated import LEARNERS, Discrete, Normal
from likewise.reasoner.classics.parallelogram import ConceptSpace, Trial
from likewise.reasoner.classics.recommend import Settings, cross_validate, movielens, pair_order, predict, read_ratings
from likewise.reasoner.classics.shortest import shortest

seeds = st.integers(0, 10**6)


def test_no_model_is_imported_until_its_command_runs():
    code = "import sys, likewise.cli; print([name for name in sys.modules if 'reasoner.classics' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


# Evans


def thing(shape, size=1, **pose):
    return {"shape": shape, "size": size, **pose}


def solved(a, b, c, *candidates, **more):
    return solve(Puzzle.of({"A": a, "B": b, "C": c, "candidates": list(candidates), **more}))


def test_the_lone_triangle_beats_the_lone_square_which_loses_inside():
    circle, square, triangle = thing("circle", 4), thing("square"), thing("triangle", 4)
    best, other = solved([thing("cross"), circle], [circle], [square, triangle], [square], [triangle]).candidates
    assert (best.name, best.score, best.lost, best.objects) == ("2", 4, (), {"cross": "square", "circle": "triangle"})
    assert (other.score, other.lost) == (3, ("cross is inside circle before",))


@pytest.mark.parametrize(
    ("change", "statement"),
    [
        ({"rotation": 90}, "Z is rotated 90° anticlockwise"),
        ({"rotation": -45}, "Z is rotated 45° clockwise"),
        ({"size": 3}, "Z is scaled by 3"),
        ({"reflected": True}, "Z is mirrored"),
    ],
)
def test_a_transform_carries_over(change, statement):
    decoys = [[thing("L", **pose)] for pose in ({}, {"rotation": 45}, {"size": 2}, {"rotation": 90, "reflected": True})]
    solution = solved([thing("Z")], [thing("Z", **change)], [thing("L")], [thing("L", **change)], *decoys)
    assert solution.winners == ("1",)
    assert statement in solution.candidates[0].rule


def test_symmetry_leaves_a_tie_between_turning_over_and_flipping():
    turned, flipped = [thing("L", rotation=180)], [thing("L", rotation=180, reflected=True)]
    solution = solved([thing("T")], [thing("T", rotation=180)], [thing("L")], turned, flipped, [thing("L")])
    assert solution.winners == ("1", "2")


def test_a_square_that_looks_the_same_has_not_turned():
    a, b = [thing("square")], [thing("square", rotation=90)]
    assert solved(a, b, [thing("L")], [thing("L", rotation=90)], [thing("L")]).winners == ("2",)


def test_an_addition_must_lie_in_the_same_place_and_unequal_counts_are_rejected():
    square, hexagon = thing("square"), thing("hexagon")
    above, beside = thing("circle", y=2), thing("circle", x=-2)
    solution = solved([square], [square, above], [hexagon], [hexagon, beside], [hexagon, above], [hexagon])
    assert [(each.name, each.score) for each in solution.candidates] == [("2", 4), ("1", 3), ("3", None)]
    assert solved([square], [square, above], [hexagon], [hexagon]).winners == ()


def test_an_outline_of_ones_own_has_its_symmetries_found():
    rhombus = {"rhombus": [[0, 2], [1, 0], [0, -2], [-1, 0], [0, 2]]}
    candidates = [[thing("rhombus", rotation=degrees)] for degrees in (30, 120, 210)]
    solution = solved([thing("L")], [thing("L", rotation=30)], [thing("rhombus")], *candidates, shapes=rhombus)
    assert solution.winners == ("1", "3")


def test_inside_follows_the_outline_and_not_its_bounds():
    cross = FigureObject(SHAPES["cross"], size=6)
    assert FigureObject(SHAPES["circle"], x=1.5).relations_to(cross) == ["inside"]
    assert FigureObject(SHAPES["circle"], x=1.6, y=1.6).relations_to(cross) == []
    # Every corner of this square lies in an arm, but its sides cross the hollows.
    assert FigureObject(SHAPES["square"], size=5, rotation=45).relations_to(cross) == []


def by_trying_every_pairing(a, b, c, d):
    def statements(before, after):
        relations = {
            (when, relation, i, j)
            for when, figure in enumerate((before, after))
            for i, j in permutations(range(len(figure)), 2)
            for relation in figure[i].relations_to(figure[j])
        }
        return relations, [
            (n.size / o.size, (n.rotation - o.rotation) % 360) for o, n in zip(before, after, strict=True)
        ]

    def rules(before, after):
        alike = (each for each in permutations(after) if [x.shape for x in each] == [x.shape for x in before])
        return [statements(before, each) for each in alike]

    return max(
        sum((when, relation, to[i], to[j]) in theirs for when, relation, i, j in ours)
        + sum(1 + (ours[0] == others[at][0]) + (ours[1] == others[at][1]) for ours, at in zip(changes, to, strict=True))
        for ours, changes in rules(a, b)
        for theirs, others in rules(c, d)
        for to in permutations(range(len(a)))
    )


@given(seeds)
def test_the_mapper_finds_the_rule_that_trying_every_pairing_finds(seed):
    pick = np.random.default_rng(seed).choice
    shapes = {"shapes": {"wedge": [[0, 0], [3, 0], [0, 1]]}}
    a, b, c, d = (
        [
            thing(shape, int(pick([1, 2])), x=int(pick(8)), y=int(pick(8)), rotation=int(pick([0, 90])))
            for shape in ("L", "L", "wedge", "wedge")
        ]
        for _ in range(4)
    )
    puzzle = Puzzle.of({"A": a, "B": b, "C": c, "candidates": [d], **shapes})
    expected = by_trying_every_pairing(puzzle.a, puzzle.b, puzzle.c, puzzle.candidates["1"])
    assert solve(puzzle).candidates[0].score == expected


def test_the_evans_command(likewise):
    assert likewise("classics", "evans", "examples/figures.json", "--json").json()["winners"] == ["3"]
    printed = likewise("classics", "evans", "examples/figures.json").out
    assert "Lost:    Z is rotated 90° anticlockwise" in printed
    assert "Candidate 5 is rejected" in printed


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ([thing("cirle")], 'Figure A, object 1: There is no shape "cirle". Did you mean "circle"?'),
        ([thing("circle", rotaton=3)], 'Did you mean "rotation"?'),
        ([thing("circle", -1)], "Give a size above 0"),
        ([thing("circle", x=float("nan"))], "The x is nan"),
        ([thing("circle", reflected="yes")], "Give true or false"),
        (["circle"], "names no shape"),
        (thing("circle"), "not a list of objects"),
        ([thing("circle")] * 11, "the limit is 10"),
        ([thing("circle")] * 7, "pairs of rules"),
    ],
)
def test_a_bad_figure_is_refused(likewise, saved, figure, message):
    ran = likewise("classics", "evans", saved(json.dumps({**dict.fromkeys("ABC", figure), "candidates": [figure]})))
    assert ran.status == 2
    assert message in ran.err


# The parallelogram

LINE = ConceptSpace(["a", "b", "c", "near", "mid", "far"], [[0], [2], [5], [7.5], [6], [9]])


def test_luces_rule_gives_the_reference_shares():
    assert [each.probability for each in LINE.choices("a", "b", "c")] == pytest.approx(
        [0.5465, 0.3315, 0.1220], abs=5e-5
    )
    ranking = Trial("a", "b", "c", ["mid", "near", "far"])
    assert LINE.ranking_probability(ranking) == pytest.approx(0.3315 * 0.5465 / (0.5465 + 0.1220), abs=1e-4)


@given(st.floats(0.05, 8))
def test_rankings_share_all_the_probability_and_their_shares_give_alpha_back(alpha):
    rankings = list(permutations(["near", "mid", "far"]))
    shares = [LINE.ranking_probability(Trial("a", "b", "c", each), alpha) for each in rankings]
    fit = LINE.fit([Trial("a", "b", "c", each, count=share) for each, share in zip(rankings, shares, strict=True)])
    assert sum(shares) == pytest.approx(1)
    assert fit == pytest.approx((alpha, shares @ np.log(shares)))


def test_alpha_at_its_two_ends():
    assert LINE.fit([Trial("a", "b", "c", ["far"])]) == pytest.approx((0, np.log(1 / 3)))
    with pytest.raises(LikewiseError, match="no finite alpha"):
        LINE.fit([Trial("a", "b", "c", ["near"])])


def test_the_parallelogram_command_reads_a_table_as_saved(likewise, saved):
    text = "Größen\n\nname;x;note\na;0;p\nb;2;q\nc;5;r\nNäh\x1b;7,5;s\nmid;6;t\nfar;9;u\n"
    arguments = "classics", "parallelogram", saved(text.encode("cp1252")), "A", "b", "c", "--ignore", "note"
    found = likewise(*arguments, "--ranking", "mid", "--json").json()
    assert (found["ideal"], found["ranking_probability"]) == ([7], pytest.approx(0.3315, abs=5e-5))
    assert likewise(*arguments).out.splitlines()[3].split() == ["Näh\\x1b", "0.5", "0.5465"]


def test_the_parallelogram_command_fits_alpha_to_a_table_of_answers(likewise, saved):
    answers = saved("a,b,c,ranking,options,count\ncat,tiger,dog,bear,bear / wolf,9\ncat,tiger,dog,wolf,bear / wolf,1\n")
    arguments = "classics", "parallelogram", "examples/animals.csv", "cat", "tiger", "dog", "--fit"
    found = likewise(*arguments, answers, "--option", "wolf", "--option", "bear", "--json").json()
    assert [each["probability"] for each in found["choices"]] == pytest.approx([0.9, 0.1])
    assert "fitted" in likewise(*arguments, "examples/animal_answers.csv").out


# The shortest description


@pytest.mark.parametrize(
    ("target", "leaders"),
    [
        ("ijk", [("ijl", 27), ("hjk", 31)]),
        ("iijjkk", [("iijjll", 32)]),
        ("kji", [("kjh", 29), ("lji", 29)]),
        ("mrrjjj", [("mrrjjjj", 44)]),
        ("xyz", [("wyz", 31), ("xyd", 37)]),
    ],
)
def test_the_reference_bit_counts(target, leaders):
    assert [(each.answer, each.bits) for each in shortest("abc", "abd", target)][: len(leaders)] == leaders


@given(st.text("abcyz", min_size=1, max_size=6), st.sampled_from(ascii_lowercase), st.text("abcyz", min_size=1))
def test_reversing_every_string_reverses_the_answers(initial, letter, target):
    strings = initial, initial[:-1] + letter, target
    backwards = {each.answer[::-1]: each.bits for each in shortest(*(string[::-1] for string in strings))}
    assert {each.answer: each.bits for each in shortest(*strings)} == backwards


def test_the_shortest_command(likewise):
    assert "kji becomes kjh or lji." in likewise("classics", "shortest", "abc", "abd", "kji").out
    best = likewise("classics", "shortest", "abb", "abbb", "XYZ", "--json").json()[0]
    assert (best["answer"], best["source_view"]["facet"]) == ("wyz", "length")


# The complexity test


def test_the_reference_scores_and_the_edges_of_the_complexity_test():
    ab = Counts(1000, 400, 100)
    assert (judge(ab, Counts(5000, 2000, 500)).score, judge(ab, Counts(5000, 2000, 500)).holds) == (0, True)
    exchanged = judge(ab, Counts(2000, 5000, 500))
    assert (exchanged.score, exchanged.holds) == (pytest.approx(1.322, abs=5e-4), False)
    assert judge(ab, Counts(2000, 5000, 0)).holds is None
    assert all(judge(Counts(n, n, 3), Counts(2 * n, n, 3)).holds for n in range(3, 200))


def test_the_complexity_command_counts_whole_words_once_a_line(likewise, saved):
    lines = "Paris, Paris, FRANCE\r\nParisian France\r\nParis\r\nNew  York, État\r\nYork\r\nétat\r\n"
    arguments = "classics", "complexity", "--documents", saved(lines.encode("utf-16"), "documents.txt"), "paris"
    found = likewise(*arguments, "france", "new york", "état", "--json").json()
    assert [(pair["first"], pair["second"], pair["both"]) for pair in found["pairs"]] == [(2, 2, 1), (1, 2, 1)]
    assert "is an analogy: the larger gap is 1.000 bits" in likewise(*arguments, "france", "new york", "état").out
    assert "no document holds both paris and york" in likewise(*arguments, "york", "new york", "état").out


# The recommenders


def test_movielens_gives_the_reference_errors():
    reference = {"mean": 1.058, "knn": 0.970, "clone-variance": 0.903, "clone-msd": 0.901, "baseline": 0.893}
    scores = cross_validate(movielens(), list(reference), seed=None)
    assert {method: score.rmse for method, score in scores.items()} == pytest.approx(reference, abs=0.001)


def random_ratings(seed):
    generator = np.random.default_rng(seed)
    cells = [(f"u{u}", f"i{i}") for u in range(9) for i in range(8) if u == i == 0 or generator.random() < 0.7]
    return pd.DataFrame(cells, columns=["user", "item"]).assign(rating=generator.integers(1, 6, len(cells)))


def by_the_formulas(frame, u, i, k, nearest):
    r = {user: dict(zip(rows.item, rows.rating, strict=True)) for user, rows in frame.groupby("user")}
    del r[u][i]
    mu, raters = fmean(x for row in r.values() for x in row.values()), sorted(v for v in r if i in r[v])
    b_u = dict.fromkeys(r, 0)
    for _ in range(10):
        misses = {j: [r[v][j] - mu - b_u[v] for v in r if j in r[v]] for j in set(frame.item)}
        b_i = {j: sum(each) / (10 + len(each)) for j, each in misses.items()}
        b_u = {v: sum(x - mu - b_i[j] for j, x in r[v].items()) / (15 + len(r[v])) for v in r}
    residual = {v: {j: x - mu - b_u[v] - b_i[j] for j, x in r[v].items()} for v in r}

    def both(table, *users):
        return np.array([[table[v][j] for j in sorted(r[u]) if all(j in r[w] for w in users)] for v in (u, *users)])

    gaps = {v: np.subtract(*both(r, v)).tolist() for v in raters if both(r, v).size}

    def top(sim, count):
        return sorted((v for v in gaps if round(sim(v), 12) > 0), key=lambda v: -round(sim(v), 12))[:count]

    def poll(sim, offer, otherwise):
        return fmean(map(offer, top(sim, k)), list(map(sim, top(sim, k)))) if top(sim, k) else otherwise

    def msd(v):
        return 1 / (1 + fmean(gap**2 for gap in gaps[v]))

    def cosine(v):
        ours, theirs = both(residual, v)
        return ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)

    def rho(v):
        return spearmanr(*both(r, v)).statistic if np.ptp(both(r, v), axis=1).all() else 0

    def analogous(*triple):
        own, a, b, c = both(r, *triple)
        return own.size and np.abs((a - b) - (c - own)).mean() <= 1

    def rank(v):
        return (rankdata(list(r[v].values()))[list(r[v]).index(i)] - 0.5) / len(r[v])

    triples = [(r[a][i], r[b][i], r[c][i]) for a, b, c in permutations(top(msd, nearest), 3) if analogous(a, b, c)]
    clones = [r[v][i] + t for v in gaps for t in range(-4, 5) if fmean(abs(gap - t) for gap in gaps[v]) <= 1]
    guesses = {
        "mean": mu,
        "knn": poll(msd, lambda v: r[v][i], mu),
        "four-user": fmean([c - a + b for a, b, c in triples if a in (b, c)] or [mu]),
        "clone-variance": poll(lambda v: 1 / (1 + pvariance(gaps[v])), lambda v: r[v][i] + fmean(gaps[v]), mu),
        "clone-msd": poll(msd, lambda v: r[v][i] + fmean(gaps[v]), mu),
        "brute-force": fmean(clones or [mu]),
        "baseline": mu + b_u[u] + b_i[i],
        "knn-star": mu + b_u[u] + b_i[i] + poll(cosine, lambda v: residual[v][i], 0),
    }
    clipped = {name: np.clip(guess, frame.rating.min(), frame.rating.max()) for name, guess in guesses.items()}
    return clipped | {"ordinal": poll(rho, rank, 0.5)}


@given(seeds, st.integers(1, 6), st.integers(3, 8))
def test_every_recommender_follows_its_formula_whatever_the_order_of_rows(seed, k, nearest):
    frame = random_ratings(seed)
    found = predict(read_ratings(frame.sample(frac=1, random_state=seed)), "u0", "i0", settings=Settings(k, nearest))
    assert found.recorded == frame.rating[0]
    assert found.guesses == pytest.approx(by_the_formulas(frame, "u0", "i0", k, nearest))


@settings(max_examples=3)
@given(seeds)
def test_cross_validation_scores_the_guesses_made_without_each_fold(seed):
    frame, misses, few = random_ratings(seed), [], Settings(k=2, nearest=4)
    for row in frame.itertuples():
        known = read_ratings(frame[(frame.index % 3 != row.Index % 3) | (frame.index == row.Index)])
        misses.append(pd.Series(predict(known, row.user, row.item, settings=few).guesses).drop("ordinal") - row.rating)
    scores = cross_validate(read_ratings(frame), settings=few, folds=3, seed=None)
    assert scores.pop("ordinal").rmse is None
    assert {name: score.rmse for name, score in scores.items()} == pytest.approx(
        dict((pd.DataFrame(misses) ** 2).mean() ** 0.5)
    )


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1))
def test_pair_order_is_the_share_of_each_users_pairs(rows):
    pairs = [(p, q) for p, q in combinations(rows, 2) if p[0] == q[0] and p[1] != q[1]]
    credits = [(1 + np.sign((p[1] - q[1]) * (p[2] - q[2]))) / 2 for p, q in pairs]
    assert pair_order(*np.array(rows).T) == (pytest.approx(fmean(credits)) if pairs else None)


def test_many_users_need_no_square_table_and_too_many_are_refused():
    rows = np.arange(120_000)
    ratings = read_ratings(pd.DataFrame({"user": rows // 2, "item": rows % 50_001, "rating": rows % 5}))
    tracemalloc.start()
    predict(ratings, "7", "9", ["knn", "brute-force", "knn-star", "ordinal"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    with pytest.raises(LikewiseError, match="comparisons between users"):
        cross_validate(ratings)


def test_the_recommend_command_on_ones_own_table(likewise, saved):
    table = saved("stars;film;who\n1,5;x;Ann\n3;y;Ann\n2;Unknown;Ann\n3,5;x;NA\n5;y;NA\n")
    arguments = "classics", "recommend", table, "--columns", "who,film,stars"
    guesses = likewise(*arguments, "--user", "NA", "--item", "unknown", "--json").json()["guesses"]
    assert (guesses["knn"], guesses["clone-msd"], guesses["four-user"]) == pytest.approx((2, 4, 3))
    errors = np.array([1.5, 3, 2, 3.5, 5]) - (15 - np.array([1.5, 3, 2, 3.5, 5])) / 4
    assert likewise(*arguments, "--json").json()["scores"]["mean"]["rmse"] == pytest.approx(np.mean(errors**2) ** 0.5)
    assert likewise(*arguments).out.splitlines()[-1].split() == ["ordinal", "–", "–"]


def test_the_recommend_command_credits_movielens_and_finds_a_film_by_title(likewise):
    printed = likewise("classics", "recommend", "--user", "1", "--item", "dumbo").out
    assert "GroupLens" in printed
    assert "How user 1 would rate Dumbo (1941) (recorded, and not used: 3)" in printed


# Iterated learning


def test_the_reference_chain():
    world = Discrete.noisy([0.7, 0.3], 0.8)
    assert world.transitions()[:, 0] == pytest.approx([0.796265, 0.475382], abs=5e-7)
    assert world.run("2").exact[[1, 2, 5, 10], 0] == pytest.approx([0.4754, 0.6279, 0.6976, 0.7000], abs=5e-5)
    assert world.run("2", "most-probable").limit == pytest.approx([0.5, 0.5])


def test_more_data_slow_a_chain_but_leave_its_limit():
    slow = Discrete.noisy([0.7, 0.3], 0.8, data=300).run("2")
    assert slow.exact[-1, 0] < 1e-9
    assert slow.limit == pytest.approx([0.7, 0.3])


@settings(max_examples=10)
@given(seeds, st.integers(1, 4))
def test_samplers_reach_any_prior_and_simulation_agrees_with_the_matrix(seed, data):
    generator = np.random.default_rng(seed)
    likelihood = generator.dirichlet([1] * 4, 3) * (1 - np.eye(3, 4))
    world = Discrete(generator.dirichlet([2] * 3), likelihood / likelihood.sum(axis=1, keepdims=True), data)
    courses = {learner: world.run("1", learner, generations=5, chains=5000, seed=seed) for learner in LEARNERS}
    assert courses["sampling"].limit == pytest.approx(world.prior)
    for course in courses.values():
        assert course.simulated == pytest.approx(course.exact, abs=0.035)


def test_a_normal_chain_forgets_its_start_geometrically():
    world, rho = Normal(mean=10, sd=2, noise=3, data=4), 4 / (4 + 9 / 4)
    sampling, greedy = (world.run(30, learner, chains=20_000) for learner in LEARNERS)
    assert sampling.exact[:, 0] == pytest.approx(10 + 20 * rho ** np.arange(51))
    assert sampling.limit == pytest.approx([10, 2])
    assert greedy.limit == pytest.approx([10, 2 * (rho / (1 + rho)) ** 0.5])
    for course in (sampling, greedy):
        assert course.simulated == pytest.approx(course.exact, abs=0.06)
        assert course.exact[-1] == pytest.approx(course.limit)


def test_the_iterated_command(likewise, saved):
    table = saved("language,prior,heads,tails\nregular,0.7,0.8,0.2\nirregular,0.3,0.2,0.8\n")
    own, stated, reseeded = (
        likewise("classics", "iterated", *arguments, "--json").json()["learners"]["sampling"]
        for arguments in ([table], ["--prior", "0.7,0.3"], [table, "--seed", 1])
    )
    assert own["simulated"] == stated["simulated"] != reseeded["simulated"]
    assert "1  0.4754 (" in likewise("classics", "iterated", table).out
    assert "1  4.0000 (" in likewise("classics", "iterated", "--normal", "0,1,1", "--start", "8").out


# Bad input

ANIMALS = "parallelogram examples/animals.csv cat tiger dog"


@pytest.mark.parametrize(
    ("command", "file", "message"),
    [
        ("evans FILE", "[1, 2]", "It is no puzzle"),
        ("evans FILE", '{"A": [], "B": [], "C": [], "candidates": []}', "There are 0 candidates"),
        ("evans FILE", '{"A": [], "B": [], "C": [], "candidates": [[]], "shapes": {"dot": [[0, 0]]}}', "no outline"),
        ("parallelogram examples/animals.csv cat tigre dog", "", 'Did you mean "tiger"?'),
        ("parallelogram examples/atom.cycl a b c", "", "holds no table"),
        ("parallelogram FILE a b c", "name,x\na,1\nb,NaN\nc,2\n", 'row 3, column "x": "NaN" is not a number'),
        ("parallelogram FILE a b c", "name,x\na,1\nb,3\nb,2\n", '"b" is in the concepts twice'),
        ("parallelogram FILE a b c", "name,x\na,1\nb,3\nc,2\n", "No concept is left"),
        (f"{ANIMALS} --alpha nan", "", "alpha is nan"),
        (f"{ANIMALS} --ranking fox>fox", "", "ranking twice"),
        (f"{ANIMALS} --ranking fox --option wolf", "", "not an option"),
        (f"{ANIMALS} --fit FILE", "a,b,c,ranking,count\ncat,dog,fox,wolf,-2\n", "row 2: The count is -2"),
        ("shortest abc ab1 xyz", "", "not a letter string"),
        ("shortest abc axc xyz", "", "no change that turns abc into axc"),
        ("complexity a b c d", "", "either --documents or --counts"),
        ("complexity a b c d --counts 1,2,3", "", "is not 6 numbers"),
        ("complexity a b c d --counts 9,9,-1,9,9,1", "", "-1 is not a count"),
        ("complexity a b c d --counts 9,9,nan,9,9,1", "", "nan is not a count"),
        ("complexity a b c d --counts 9,2,3,9,9,1", "", "cannot hold both words"),
        ("recommend FILE", "u,i,r\na,x,1\nb,x,\n", 'row 3, column "r": the cell is empty'),
        ("recommend FILE", "u,i,r\na,x,1\na,x,2\n", 'User "a" rates "x" twice'),
        ("recommend FILE", "u,r\na,1\nb,2\n", "three columns"),
        ("recommend FILE", "u,i,r\na,x,1\nb,x,2\n", "cannot make 5 folds"),
        ("recommend FILE --method kn", "u,i,r\na,x,1\nb,x,2\n", 'Did you mean "knn"?'),
        ("recommend examples/water.csv", "", "Name them with --columns"),
        ("recommend --user 1", "", "both --user and --item"),
        ("recommend --nearest 500", "", "from 3 to 50"),
        ("iterated", "", "Say in one way"),
        ("iterated --prior 0.7,0.7", "", "sum to 1.4"),
        ("iterated --prior 1,0", "", "prior of 0"),
        ("iterated --prior 0.5,0.5 --start 3", "", 'no hypothesis "3"'),
        ("iterated --prior 0.2,0.2,0.2,0.2,0.2 --data 1000", "", "too many ways"),
        ("iterated --prior 0.7,0.3 --accuracy 0.99 --data 1000", "", "too rare to compute"),
        ("copycat abc abd ij9", "", "only the letters"),
        ("iterated --normal 0,0,1", "", "above 0"),
        ("iterated --normal 0,1,1 --chains 100000 --generations 10000", "", "draws, the limit"),
    ],
)
def test_bad_input_is_refused_with_its_cause(likewise, saved, command, file, message):
    ran = likewise("classics", *(saved(file) if word == "FILE" else word for word in command.split()))
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
