"""Why a statement holds."""

from dataclasses import dataclass

from pyoxigraph import NamedNode, Triple

from likewise.kb.names import local_name

_MOST_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Derivation:
    """A statement, with the rule and the premises that entail it.

    Parameters
    ----------
    rule : str, optional
        The rule's name in plain words, such as `subclass` or `inverse property`; None if the statement is stated.
    premises : tuple of Derivation
        The statements about the cases, and then the axioms.
    """

    statement: Triple
    rule: str | None = None
    premises: tuple["Derivation", ...] = ()

    @property
    def stated(self) -> list[Triple]:
        """The stated statements that it rests on, each once."""
        found, seen, stack = [], set(), [self]
        while stack:
            if (step := stack.pop()).statement not in seen:
                seen.add(step.statement)
                found += [step.statement] * (step.rule is None)
                stack += reversed(step.premises)
        return found

    @property
    def grounds(self) -> str:
        """The first of those, in a few words each, for a message."""
        terms = ((each.subject, each.predicate, each.object) for each in self.stated)
        spelt = [" ".join(local_name(t.value) if isinstance(t, NamedNode) else str(t) for t in each) for each in terms]
        return "; ".join(spelt[:_MOST_SHOWN] + ["…"] * (len(spelt) > _MOST_SHOWN))
