from math import inf

import pytest

from likewise import KnowledgeBase, LikewiseError

HEAD = "@prefix : <http://e.org/> . @prefix lw: <https://w3id.org/likewise#> . "


def test_limits_and_trust_are_read_by_name(likewise, saved, sales):
    stated = ":Area lw:minimum 0 ; lw:maximum 1e3 . :age lw:maximum 99.5 . :price a lw:Trusted ; lw:minimum 1 ."
    ontology = saved(HEAD + stated, "o.ttl")
    authored = KnowledgeBase().load(sales, ontology=ontology).library.authored
    assert authored.limits == {"area": (0, 1000), "age": (-inf, 99.5), "price": (1, inf)}
    assert authored.trusted == {"price"}
    assert likewise("ontology", "check", ontology, "--against", saved(sales)).status == 0


def test_contradictory_limits_fail_only_where_they_are_used(saved, sales):
    ontology = saved(HEAD + ":age lw:minimum 9 ; lw:maximum 2 . :area lw:minimum 0 .", "o.ttl")
    limits = KnowledgeBase().load(sales, ontology=ontology).library.authored.limits
    assert (limits.get("area"), limits.get("price")) == ((0, inf), None)
    with pytest.raises(LikewiseError, match='"age" has lw:minimum 9, above its lw:maximum 2'):
        limits.get("age")


def test_check_reports_bad_limits(likewise, saved, sales):
    stated = ':age lw:minimum 9 ; lw:maximum 2 . :area lw:maximum "big" . :prise a lw:Trusted .'
    out = likewise("ontology", "check", saved(HEAD + stated, "o.ttl"), "--against", saved(sales)).out
    for words in ("not above its lw:maximum", "area needs one number", 'Did you mean "price"?', "3 problems"):
        assert words in " ".join(out.split())
