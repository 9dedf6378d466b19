"""What the pipeline asks of a model, whichever theory it follows."""

from collections.abc import Sequence
from typing import Protocol

from likewise.kb.table import Floats, Table
from likewise.reasoner.batch.batch import Batch, Predictions
from likewise.reasoner.retrieve.candidates import Licensed, Search
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.reuse.solution import Adaptation
from likewise.reasoner.reuse.track_record import TrackRecord


class Model(Protocol):
    """What was learned about one quantity. It is frozen, picklable and free of the store.

    `predict` gives the values that the pipeline would, for many flat or linked targets at once.
    """

    @property
    def known(self) -> KnownCases: ...

    @property
    def record(self) -> TrackRecord: ...

    def retrieve(self, probe: Probe) -> list[Search]:
        """Find candidates: one search for each way of finding them."""

    def adapt(self, probe: Probe, analogs: Sequence[Licensed]) -> Adaptation:
        """Adjust each analog to the target, and weigh it."""

    def predict(self, batch: Batch) -> Predictions: ...

    def mismatches(self, target: Table, at: int) -> Floats:
        """Return what each attribute adds to one known case's mismatch with a target."""
