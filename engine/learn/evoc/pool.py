"""Phase 1, Michigan style: each individual is one rule, and token competition keeps the population diverse."""

from .covers import Covers
from .premises import Premise, size
from .variation import Breeder

_MISSED, _FALSE_ALARM = 0.7, 0.8
_LEAST_SHARE = 0.03
_TOLL = 0.01
_CROSSOVER = 0.5


def evolve_pool(
    covers: Covers, breeder: Breeder, label: int, longest: int, population: int, generations: int
) -> list[Premise]:
    """Premises for one class, of at most `longest` conditions: each that won its share of tokens in some generation.

    Every row of the class is a token. In order of fitness, a rule takes those it covers that are still free, and
    breeds according to the share of its own that it got.
    """
    members, weight = covers.classes[label], covers.class_weights[label]
    positives = weight * members.bit_count()
    negatives = covers.weigh(covers.everything) - positives
    judged: dict[Premise, tuple[float, int, int]] = {}

    def judge(premise: Premise) -> tuple[float, int, int]:
        """Its fitness, tp / (tp + w1 fn) × tn / (tn + w2 fp) less a toll on size, and the positives that it covers."""
        if (conditions := size(premise)) > longest or not (hits := covers[premise] & members):
            return 0.0, 0, 0
        tp = weight * (count := hits.bit_count())
        fp = covers.weigh(covers[premise]) - tp
        fitness = (
            tp / (tp + _MISSED * (positives - tp)) * (1 - _FALSE_ALARM * fp / (negatives - (1 - _FALSE_ALARM) * fp))
        )
        return fitness * (1 - _TOLL * conditions), hits, count

    pool: dict[Premise, None] = {}
    ranked: list[Premise] = [*breeder.stock[label][:population], *(breeder.premise(label) for _ in range(population))]
    for _ in range(generations):
        judged.update({premise: judge(premise) for premise in ranked if premise not in judged})
        free, standing = members, {}
        for premise in sorted(dict.fromkeys(ranked), key=lambda premise: -judged[premise][0]):
            fitness, hits, count = judged[premise]
            share = (hits & free).bit_count() / count if count else 0.0
            if share >= _LEAST_SHARE:
                free &= ~hits
                pool[premise] = None
            standing[premise] = fitness * (share + 0.01)
        parents = sorted(standing, key=standing.__getitem__, reverse=True)[: population // 2]
        ranked = parents + [
            breeder.crossed(breeder.favoured(parents), breeder.favoured(parents))
            if breeder.random() < _CROSSOVER
            else breeder.mutated(breeder.favoured(parents), label)
            for _ in range(population)
        ]
    return list(pool)
