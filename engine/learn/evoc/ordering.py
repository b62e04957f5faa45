"""Phase 2 for a decision list, Pittsburgh style: each individual is a whole list, and its order and length evolve."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import and_
from typing import NamedTuple, TypeAlias

from .covers import Bits, Covers
from .premises import Among, Candidate, conditions, without_each_part
from .variation import Breeder

Rules: TypeAlias = tuple[Candidate, ...]
LONGEST = 6
"""Conditions in one rule."""
_UNFIT = -1e18
_MOST_CLIMBERS, _CLIMB = 7, 300
"""The rules that adapt at each step of a first list, and the mutations that each tries."""


class _Facts(NamedTuple):
    rest: Bits
    hits: Bits
    weight: float
    conditions: int
    toll: float


class Lists:
    """Judges lists: the weight of the rows that one gets right, less a toll on each condition."""

    def __init__(self, covers: Covers, toll: float, most: int) -> None:
        self.covers, self.toll, self.most = covers, toll, most
        self._classes = list(zip(covers.class_weights, covers.classes, strict=True))
        self.fitness = lru_cache(10_000)(self._fitness)
        self._facts = lru_cache(10_000)(self._facts_of)

    def _facts_of(self, rule: Candidate) -> _Facts:
        """Each further value in a set pays half a toll."""
        covers, parts = self.covers, list(conditions(rule.premise))
        extra = sum(covers.scales.named(part) - 1 for part in parts if isinstance(part, Among))
        cover, (weight, members) = covers[rule.premise], self._classes[rule.label]
        toll = self.toll * (len(parts) + extra / 2) if len(parts) <= LONGEST else -_UNFIT
        return _Facts(covers.everything ^ cover, cover & members, weight, len(parts), toll)

    def _fitness(self, rules: Rules) -> float:
        left, total, room = self.covers.everything, 0.0, self.most
        for rest, hits, weight, count, toll in map(self._facts, rules):
            total += weight * (hits & left).bit_count() - toll
            left &= rest
            room -= count
        return total + max(self._shares(left)) if room >= 0 else _UNFIT

    def _shares(self, rows: Bits) -> list[float]:
        return [weight * (rows & members).bit_count() for weight, members in self._classes]

    def otherwise(self, rules: Rules) -> int:
        """The heaviest class among the rows that no rule takes, or else among all."""
        left = reduce(and_, (self._facts(rule).rest for rule in rules), self.covers.everything)
        shares = self._shares(left or self.covers.everything)
        return shares.index(max(shares))

    def greedy(self, pool: Sequence[Candidate], breeder: Breeder, report: Callable[[float], None]) -> Rules:
        """Append the rule that is purest on the rows still left, until the conditions run out; then prune.

        The pool was bred on all the rows, and serves a long list badly. So with more than two classes, at each step
        the purest rule and a few others first adapt to the rows that are left.
        """
        covers, left, room = self.covers, self.covers.everything, self.most
        climbers = min(len(self._classes) - 2, _MOST_CLIMBERS)
        rules: list[Candidate] = []

        def purity(rule: Candidate) -> float:
            _, hits, weight, count, toll = self._facts(rule)
            right = weight * (hits & left).bit_count() - toll
            return right / (covers.weigh(covers[rule.premise] & left) + 10 * self.toll) if count <= room else 0.0

        def adapted(rule: Candidate) -> Candidate:
            best = purity(rule)
            for _ in range(_CLIMB):
                if (share := purity(mutant := Candidate(breeder.mutated(*rule), rule.label))) > best:
                    rule, best = mutant, share
            return rule

        while standing := {rule: share for rule in pool if (share := purity(rule)) > 0.1}:
            report(1 - room / self.most)
            pool = list(standing)
            best = max(pool, key=standing.__getitem__)
            fresh = [adapted(breeder.pick(pool) if other else best) for other in range(climbers)]
            rules.append(best := max([best, *fresh], key=purity))
            pool += fresh
            left, room = left & self._facts(best).rest, room - self._facts(best).conditions
        return self.pruned(tuple(rules))

    def pruned(self, rules: Rules) -> Rules:
        """Without every rule and condition that does not earn its toll."""
        for at in reversed(range(len(rules))):
            premise, label = rules[at]
            simpler = [(), *((Candidate(other, label),) for other in without_each_part(premise))]
            best = max((rules[:at] + middle + rules[at + 1 :] for middle in simpler), key=self.fitness)
            if self.fitness(best) >= self.fitness(rules):
                rules = best
        return rules


def _child(ranked: Sequence[Rules], breeder: Breeder, pool: Sequence[Candidate]) -> Rules:
    rules, chance = breeder.favoured(ranked), breeder.random()
    if chance < 0.15 or not rules:
        at = breeder.below(len(rules) + 1)
        return (*rules[:at], breeder.pick(pool), *rules[at:])
    at = breeder.below(len(rules))
    rest = rules[:at] + rules[at + 1 :]
    if chance < 0.19:
        return rest
    if chance < 0.25:
        to = breeder.below(len(rules))
        return (*rest[:to], rules[at], *rest[to:])
    if chance < 0.33:
        other = breeder.favoured(ranked)
        return tuple(dict.fromkeys(rules[: at + 1] + other[breeder.below(len(other)) :]))
    premise, label = rules[at]
    return (*rest[:at], Candidate(breeder.mutated(premise, label), label), *rest[at:])


def evolve_list(
    lists: Lists,
    breeder: Breeder,
    pool: Sequence[Candidate],
    population: int,
    generations: int,
    report: Callable[[float], None],
) -> Rules:
    if not pool:
        return ()
    ranked = [lists.greedy(pool, breeder, lambda share: report(share / 2)), (), *((rule,) for rule in pool)]
    for generation in range(generations):
        report((1 + generation / generations) / 2)
        parents = sorted(dict.fromkeys(ranked), key=lists.fitness, reverse=True)[: population // 6]
        ranked = parents + [_child(parents, breeder, pool) for _ in range(population)]
    best = max(ranked, key=lists.fitness)
    while (simpler := lists.pruned(best)) != best:
        best = simpler
    return best
