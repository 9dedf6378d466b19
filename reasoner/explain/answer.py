"""A conclusion with its question, which is all that a report needs."""

from dataclasses import dataclass, field

from likewise.reasoner.proof.scenario import Scenario
from likewise.reasoner.proof.tree import Conclusion
from likewise.reasoner.question import Question


@dataclass(frozen=True, repr=False)
class Answer(Conclusion):
    """A conclusion, with the question that it answers, and any what-if that is to be shown beside it."""

    question: Question = field(kw_only=True, compare=False)
    scenario: Scenario | None = field(default=None, kw_only=True, compare=False)

    @property
    def title(self) -> str | None:
        """What the user calls it, if anything."""
        return self.question.title
