"""The known cases as each fold's curves see them."""

from dataclasses import replace

from likewise.kb.table import Floats, Ints
from likewise.reasoner.curves.curves import Profile
from likewise.reasoner.model.attributes import AttributeModel

# Trials draw on nearly every case of a library this small, again and again, so all are profiled once.
_MOST_PROFILED = 10_000


class FoldProfiles:
    """The profiles of a model's known cases, by the curves that were fitted without each fold."""

    def __init__(self, model: AttributeModel) -> None:
        self._cases, self._by_fold, self._averaged = model.known.cases, model.by_fold, model.adjuster.curves
        self._whole: list[Profile] = []
        if self._cases.size <= _MOST_PROFILED:
            slots = self._by_fold[0].slots(self._cases)
            self._whole = [curves.profile(self._cases, slots) for curves in self._by_fold]
            self._deviations = replace(self._averaged, laws=()).profile(self._cases, slots).deviations

    def of(self, fold: int, rows: Ints) -> Profile:
        """Return the profiles of some rows, with the deviations of the averaged curves."""
        if self._whole:
            return self._whole[fold]._replace(deviations=self._deviations).take(rows)
        return replace(self._by_fold[fold], deviations=self._averaged.deviations).profile_of(self._cases, rows)

    def rough(self, fold: int, rows: Ints) -> Profile:
        """Return the profiles of some rows without deviations."""
        if self._whole:
            return self._whole[fold].take(rows)
        return self._by_fold[fold].profile_of(self._cases, rows)

    def fitted(self, fold: int, rows: Ints) -> Floats:
        if self._whole:
            return self._whole[fold].fitted[rows]
        return self._by_fold[fold].profile_of(self._cases, rows).fitted
