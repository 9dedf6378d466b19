"""The codelet that undoes weak structure, so that a hot run can start afresh."""

from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.strength import weakness
from likewise.reasoner.classics.copycat.structures import Bond, Rule, Structure


def break_something(mind: Mind) -> None:
    if not mind.temperature.flip(mind.temperature.value / 100):
        return
    structures = [each for each in mind.workspace.structures() if not isinstance(each, Rule)]
    if not structures:
        return
    chosen = mind.temperature.any_of(structures)
    doomed: list[Structure] = [chosen]
    if isinstance(chosen, Bond) and chosen.group:
        doomed.append(chosen.group)
    if all(mind.temperature.chance(weakness(each) / 100) for each in doomed):
        mind.workspace.demolish(*doomed)
