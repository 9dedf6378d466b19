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
        group.string.add(group)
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
                    structure.string.remove(structure)
                    for member in structure.members:
                        member.group = None
                case Bridge(source, target) if structure in self.bridges:
                    self.bridges.remove(structure)
                    source.bridge = target.bridge = None
                case Rule():
                    self.rule = None


def forward_slippages(bridge: Bridge) -> list[Mapping]:
    """Return what slips from source to target, in their descriptors and, for two groups, in their bonds."""
    return [mapping for mapping in bridge.mappings + _bond_mappings(bridge) if mapping.slips]


def slippages_of(bridge: Bridge) -> list[Mapping]:
    """Return a bridge's slippages, then the reverse of the telling ones: if left is right, right is left."""
    forward = forward_slippages(bridge)
    telling = bridge.distinguishing() + _bond_mappings(bridge) if forward else []
    return forward + [mapping.reversed() for mapping in telling if mapping.slips]


def _bond_mappings(bridge: Bridge) -> list[Mapping]:
    if isinstance(bridge.source, Group) and isinstance(bridge.target, Group):
        return mappings_between(bridge.source.bond_descriptors(), bridge.target.bond_descriptors())
    return []


def bridges_clash(one: Bridge, other: Bridge) -> bool:
    return one.source is other.source or one.target is other.target or any_clash(one.mappings, other.mappings)
