"""Prints docs/python.md from the docstrings of the public names."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import likewise
from likewise.ontologies.checking import as_owlready2
from likewise.reasoner.strategies import anchoring, auto, blending, proportions

INTRODUCTION = """# Python reference

This page lists what a Python program can call. [Concepts](concepts.md) explains the terms. The page is generated from
the docstrings, so `help()` shows the same text.

Import these names from `likewise`, unless an entry shows another import. `likewise.__version__` is the version. A name
that is not on this page is private, and may change. A class that is shown without parameters is one that you get back
from a call; import it for type hints. In the examples, `pd` is pandas. Three keywords recur: `library` names the
[library](libraries.md) to use, `level` is the chance that a range holds the true value, and `progress` is a function
that is given a long job's items and their number, and yields the items as it reports on them.
"""
# The page starts with these, and goes on with the other public names in alphabetical order.
FIRST = [likewise.KnowledgeBase, likewise.Estimate, likewise.Analog, likewise.Adjustment, likewise.Evaluation]
# It ends with the names that `likewise` itself lacks, each with the module that has it.
ELSEWHERE = {
    getattr(module, name): module.__name__
    for module in (blending, proportions, anchoring, auto)
    for name in module.__all__
    if name not in likewise.__all__
} | {as_owlready2: as_owlready2.__module__}
RETURNED = """Adjustment Analog Bid Carving Course Entry Estimate Evaluation Forecast Generalisation Imported Match
    Prospect RatioStudy Recall Reproduction Roll SavedEstimate WhatIf"""
# Members that only Likewise's own modules use.
INTERNAL = {
    "KnowledgeBase": """as_it_stands carve_if_stale case_base change check_rules derived_library estimated_with
        export_filled has_whole_history inputs library open_libraries open_library rules rules_for""",
    "Estimate": "accuracy blend reservations with_origin",
    "Analog": "adjusted_by total typical",
    "Carving": "qprops_of",
    "Adjustment": "named size",
    "Evaluation": "lines",
    "RatioStudy": "body",
    "AnalogicalClassifier": "read",
    "AnalogicalImputer": "read",
    "AnalogicalRegressor": "read",
}
WIDTH = 120


def signature(name: str, function: Any) -> str:
    """Return a call as a block of text, with its defaults and without its types."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    call = re.sub(r"<function (\w+) at \w+>", r"\1", f"{name}{inspect.Signature(parameters)}")
    return f"```text\n{textwrap.fill(call, WIDTH, subsequent_indent='    ')}\n```"


def table(heading: str, entries: str) -> str:
    """Return a docstring's list of parameters or attributes as a table."""
    rows = [f"| {heading.lower().removesuffix('s')} | type | meaning |", "| --- | --- | --- |"]
    for names, kind, meaning in re.findall(r"(?m)^(\S.*?)(?: : (.*))?((?:\n +.*)*)$", entries):
        quoted = ", ".join(f"`{name}`" for name in names.split(", "))
        rows.append(f"| {quoted} | {kind} | {' '.join(meaning.split())} |")
    return "\n".join(rows)


def paragraphs(documented: Any) -> Iterator[str]:
    for paragraph in re.sub(r"docs/([\w-]+)\.md", r"[\1.md](\1.md)", inspect.getdoc(documented) or "").split("\n\n"):
        section = re.fullmatch(r"(?s)([\w ]+)\n-+\n(.*)", paragraph)
        text = section[2] if section else paragraph
        if text.startswith(">>>"):
            yield f"```pycon\n{text}\n```"
        else:
            yield table(section[1], text) if section else text


def members(kind: type) -> dict[str, Any]:
    """Return the documented public methods and properties that Likewise gives a class."""
    internal = INTERNAL.get(kind.__name__, "").split()
    return {
        name: member
        for base in reversed(kind.__mro__)
        if base.__module__.startswith("likewise.")
        for name, member in vars(base).items()
        if not name.startswith("_") and name not in internal
        if (inspect.isfunction(member) or isinstance(member, property | cached_property)) and member.__doc__
    }


def entry(public: Any) -> Iterator[str]:
    name = public.__name__
    yield f"## {name}"
    if public in ELSEWHERE:
        yield f"`from {ELSEWHERE[public]} import {name}`"
    if name not in RETURNED.split() and not (inspect.isclass(public) and issubclass(public, Exception)):
        yield signature(name, public)
    yield from paragraphs(public)
    own = members(public) if inspect.isclass(public) else {}
    methods = {key: member for key, member in own.items() if inspect.isfunction(member)}
    if rows := [f"| `{key}` | {' '.join(own[key].__doc__.split())} |" for key in own if key not in methods]:
        yield "\n".join(["| property | meaning |", "| --- | --- |", *rows])
    for key in sorted(methods):
        yield f"### {name}.{key}"
        yield signature(key, methods[key])
        yield from paragraphs(methods[key])


def links(names: list[str]) -> Iterator[str]:
    """Yield a link to each heading. GitHub numbers those that differ only in case, as `Match` and `match` do."""
    anchors = [name.lower() for name in names]
    for at, name in enumerate(names):
        earlier = anchors[:at].count(anchors[at])
        yield f"[{name}](#{anchors[at]}{f'-{earlier}' if earlier else ''})"


everything = dict.fromkeys([*FIRST, *(getattr(likewise, name) for name in likewise.__all__), *ELSEWHERE])
print(INTRODUCTION)
print(",\n".join(links([each.__name__ for each in everything])))
for each in everything:
    print("", "\n\n".join(entry(each)), sep="\n")
