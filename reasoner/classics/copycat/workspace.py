"""The structures that stand at present, and how they are built and broken."""

from likewise.reasoner.classics.copycat.concepts import LEFT, RIGHT
from likewise.reasoner.classics.copycat.mappings import Mapping, any_clash, mappings_between
from likewise.reasoner.classics.copycat.structures import Bond, Bridge, Group, Object, Rule, String, Structure


class Workspace:
    """One problem. `unreplaced` holds the letters not yet compared with the modified string."""

    def __init__(self, initial: str, modified: str, target: str) -> None:
        self.initial, self.modified, self.target = String(initial), modified, String(target)
        self.strings = self.initial, self.target
        self.unreplaced = list(self.initial.letters)
        self.changed: Object | None = None
        self.bridges: list[Bridge] = []
        self.rule: Rule | None = None

    def objects(self) -> list[Object]:
        return self.initial.objects + self.target.objects

    def bonds(self) -> list[Bond]:
        return self.initial.bonds + self.target.bonds

    def structures(self) -> list[Structure]:
        rules = [self.rule] if self.rule else []
        return [*self.bonds(), *self.initial.groups, *self.target.groups, *self.bridges, *rules]

    def slippages(self) -> list[Mapping]:
        return list(dict.fromkeys(slippage for bridge in self.bridges for slippage in slippages_of(bridge)))

    def build_bond(self, bond: Bond) -> None:
        bond.left.string.bonds.append(bond)
        bond.left.bonds[RIGHT] = bond.right.bonds[LEFT] = bond

    def build_group(self, group: Group) -> None:
        group.string.groups.append(group)
        group.string.objects.append(group)
        for member in group.members:
            member.group = group

    def build_bridge(self, bridge: Bridge) -> None:
        self.bridges.append(bridge)
        bridge.source.bridge = bridge.target.bridge = bridge

    def demolish(self, *structures: Structure | None) -> None:
        """Break each structure that still stands, with whatever rests on it."""
        for structure in structures:
            match structure:
                case Bond(left, right) if structure in left.string.bonds:
                    left.string.bonds.remove(structure)
                    del left.bonds[RIGHT], right.bonds[LEFT]
                case Group() if structure.exists:
                    self.demolish(structure.group, structure.bridge, *structure.bonds.values())
                    structure.string.groups.remove(structure)
                    structure.string.objects.remove(structure)
                    for member in structure.members:
                        member.group = None
                case Bridge(source, target) if structure in self.bridges:
                    self.bridges.remove(structure)
                    source.bridge = target.bridge = None
                case Rule():
                    self.rule = None


def slippages_of(bridge: Bridge) -> list[Mapping]:
    """Return a bridge's own slippages, then those it implies: of two groups' bonds, and of each the other way."""
    own = [mapping for mapping in bridge.mappings if mapping.slips]
    implied = [mapping.reversed() for mapping in bridge.distinguishing() if mapping.slips] if own else []
    if isinstance(bridge.source, Group) and isinstance(bridge.target, Group):
        for mapping in mappings_between(bridge.source.bond_descriptors(), bridge.target.bond_descriptors()):
            if mapping.slips:
                implied += mapping, mapping.reversed()
    return own + implied


def bridges_clash(one: Bridge, other: Bridge) -> bool:
    return one.source is other.source or one.target is other.target or any_clash(one.mappings, other.mappings)
