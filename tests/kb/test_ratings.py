import numpy as np
import pandas as pd
import pytest

from likewise import AnalogicalClassifier, AnalogicalImputer, AnalogicalRegressor, KnowledgeBase

HEAD = "@prefix : <http://e.org/> . @prefix lw: <https://w3id.org/likewise#> . "


def ranked(kb):
    return {column.attribute.name: column for column in kb.library.authored.enriched(kb.library.table)}


@pytest.fixture
def projects():
    steps, size = np.arange(40) % 4, np.linspace(10, 50, 40)
    return pd.DataFrame({"rely": np.array(["L", "N", "H", "VH"])[steps], "size": size, "effort": size * 1.5**steps})


@pytest.mark.parametrize(
    ("labels", "ranks"),
    [
        (["Very_Low", "low", "NOMINAL", "very-high", "Extra High"], [0, 1, 2, 4, 5]),
        (["vl", "l", "n", "h", "vh", "xh"], [0, 1, 2, 3, 4, 5]),
        (["low", "medium", "average", "high"], [1, 2, 2, 3]),
        (["poor", "fair", "typical", "good", "excellent"], [1, 2, 4, 6, 8]),
        (["Po", "Fa", "TA", "Gd", "Ex"], [0, 1, 2, 3, 4]),
        (["XS", "S", "M", "L", "XL"], [1, 2, 3, 4, 5]),
        (["never", "rarely", "sometimes", "often"], [0, 1, 2, 3]),
        (["Strongly disagree", "Neutral", "Strongly agree"], [0, 3, 6]),
        (["None", "Mild", "Moderate", "Severe"], [0, 2, 3, 4]),
    ],
)
def test_usual_words_are_ranked_and_keep_their_spelling(labels, ranks):
    column = ranked(KnowledgeBase().load(pd.DataFrame({"x": labels})))["x"]
    assert column.values.tolist() == ranks
    assert all(label in column.cell(row).split("/") for row, label in enumerate(labels))


@pytest.mark.parametrize(
    "labels", [["low", "high"], ["low", "high", "purple"], ["low", "good", "often"], ["medium", "normal", "average"]]
)
def test_other_labels_have_no_order(labels):
    assert ranked(KnowledgeBase().load(pd.DataFrame({"x": labels})))["x"].attribute.kind == "category"


def test_two_labels_follow_a_scale_that_another_column_shows():
    kb = KnowledgeBase().load(pd.DataFrame({"rely": ["l", "n", "h"], "sced": ["n", "l", "n"]}))
    assert ranked(kb)["sced"].values.tolist() == [2, 1, 2]
    assert kb.describe()["attributes"]["sced"]["order"] == ["vl", "l", "n", "h", "vh", "xh"]
    assert kb.library.authored.names == set()


def test_a_stated_order_wins(projects, saved):
    kb = KnowledgeBase().load(projects, ontology=saved(HEAD + ':rely lw:order "VH < H < N < L" .', "o.ttl"))
    assert ranked(kb)["rely"].values[:4].tolist() == [3, 2, 1, 0]


def test_a_step_that_no_case_has_takes_its_place(projects):
    kb = KnowledgeBase().load(projects)
    estimates = [kb.estimate("effort", {"rely": rely, "size": 30}) for rely in ("vl", "L", "nominal", "H", "VH", "xh")]
    values = [each.value for each in estimates]
    assert values == sorted(values)
    assert "xh" in estimates[-1].explain()


def test_a_label_off_the_scale_is_unknown_for_its_own_row(projects):
    odd, usual = (
        KnowledgeBase().load(projects).estimate_each("effort", pd.DataFrame({"rely": ["top", "H"], "size": 30}))
    )
    assert 'rely: "top" is not on its scale of ratings, and is taken as unknown.' in odd.warnings
    assert not any("top" in warning for warning in usual.warnings)


def test_the_regressor_orders_ratings_as_a_library_does(projects):
    new = pd.DataFrame({"rely": ["xh"], "size": [30]})
    predicted = AnalogicalRegressor().fit(projects[["rely", "size"]], projects.effort).predict(new)
    assert predicted == pytest.approx([KnowledgeBase().load(projects).estimate("effort", new.iloc[0]).value])


def test_the_imputer_and_classifier_return_the_users_labels(projects):
    gappy = projects.assign(rely=projects.rely.mask(projects.index == 7))
    assert AnalogicalImputer().fit_transform(gappy).rely[7] in set(projects.rely)
    classifier = AnalogicalClassifier().fit(projects[["rely"]][:12], projects.rely[:12])
    assert classifier.predict(projects[["rely"]][:4]).tolist() == ["L", "N", "H", "VH"]
