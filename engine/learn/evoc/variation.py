"""Making new premises from old: genetic programming on the tree, and a genetic algorithm on its numeric bounds."""

from collections.abc import Sequence
from itertools import zip_longest
from random import Random
from typing import TypeVar

import numpy as np

from .covers import Scales
from .premises import MOST_NAMED, Among, Bound, Condition, Premise, Quorum, gate

Item = TypeVar("Item")


class Breeder:
    """`stock` holds, for each class, conditions that are known to say something about it."""

    def __init__(self, scales: Scales, stock: Sequence[Sequence[Condition]], generator: np.random.Generator) -> None:
        self.scales, self.stock = scales, stock
        self.random = Random(int(generator.integers(2**63))).random
        self._usable = [feature for feature, levels in enumerate(scales.levels) if len(levels) > 1]

    def informative(self, most: int) -> list[int]:
        """Up to `most` features: the most telling for each class, then the next for each, and so on."""
        ranked = (condition.feature for rank in zip_longest(*self.stock) for condition in rank if condition)
        return sorted(list(dict.fromkeys([*ranked, *self._usable]))[:most])

    def below(self, limit: int) -> int:
        return int(self.random() * limit)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.random() * len(items))]

    def favoured(self, ranked: Sequence[Item]) -> Item:
        """The winner of a tournament of two, among items that are sorted best first."""
        return ranked[int(min(self.random(), self.random()) * len(ranked))]

    def condition(self, label: int) -> Condition:
        if self.random() < 0.6 and self.stock[label]:
            return self.favoured(self.stock[label])
        feature = self.pick(self._usable)
        levels = self.scales.levels[feature]
        if self.scales.numeric[feature]:
            return Bound(feature, self.below(len(levels) - 1), self.random() < 0.5)
        value = 1 << int(levels[self.below(len(levels))])
        return Among(feature, value if self.random() < 0.7 else value ^ self.scales.all_values[feature])

    def premise(self, label: int) -> Premise:
        parts = [self.condition(label) for _ in range(2 + self.below(2))]
        return gate(len(parts), parts)

    def nudged(self, condition: Condition) -> Condition:
        """A bound moves by a step of any size, small ones most often. A set gains or loses a value."""
        levels = self.scales.levels[condition.feature]
        if isinstance(condition, Bound):
            step = int((len(levels) / 2 + 1) ** self.random())
            cut = condition.cut + (step if self.random() < 0.5 else -step)
            return Bound(condition.feature, max(0, min(cut, len(levels) - 2)), condition.above)
        changed = Among(condition.feature, condition.values ^ 1 << int(levels[self.below(len(levels))]))
        opposite = Among(condition.feature, condition.values ^ self.scales.all_values[condition.feature])
        return changed if 0 < self.scales.named(changed) <= MOST_NAMED else opposite

    def mutated(self, premise: Premise, label: int) -> Premise:
        chance = self.random()
        if not isinstance(premise, Quorum):
            if chance < 0.5:
                return self.nudged(premise)
            return gate(2 if chance < 0.9 else 1, (premise, self.condition(label)))
        needed, parts = premise
        index = self.below(len(parts))
        rest = parts[:index] + parts[index + 1 :]
        if chance < 0.4:
            part = parts[index]
            changed = self.mutated(part, label) if isinstance(part, Quorum) or chance < 0.05 else self.nudged(part)
            return gate(needed, (*rest, changed))
        if chance < 0.5:
            return gate(needed, (*rest, self.condition(label)))
        if chance < 0.52:
            return gate(needed, (*rest, self.scales.negated(parts[index])))
        if chance < 0.7:
            return gate(needed - (self.random() < 0.5), rest)
        if chance < 0.92:
            return gate(needed + (self.random() < 0.6), (*parts, self.condition(label)))
        return gate(needed + 1, (*parts, self.condition(label), self.condition(label)))

    def crossed(self, mother: Premise, father: Premise) -> Premise:
        """Bounds that both parents put on a number are blended; failing that, a subtree of the father is grafted."""
        if not isinstance(mother, Quorum):
            return gate(2, (father, mother))
        needed, parts = mother
        graft = self.pick(father.parts) if isinstance(father, Quorum) else father
        if isinstance(graft, Bound):
            for index, part in enumerate(parts):
                if isinstance(part, Bound) and (part.feature, part.above) == (graft.feature, graft.above):
                    cut = round(part.cut + self.random() * (graft.cut - part.cut))
                    return Quorum(needed, (*parts[:index], Bound(part.feature, cut, part.above), *parts[index + 1 :]))
        if self.random() < 0.5:
            return gate(needed + 1, (*parts, graft))
        index = self.below(len(parts))
        return gate(needed, (*parts[:index], *parts[index + 1 :], graft))
