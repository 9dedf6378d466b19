"""What a library's statements entail by its RDFS and OWL axioms. See docs/entailment.md.

`axioms` turns each axiom into `rules`, `closure` applies them to what was `stated`, and `derivation` explains a result.
"""
