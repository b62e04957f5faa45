"""Synthetic networks of certainty-factor rules."""

from itertools import pairwise
from typing import NamedTuple

LAYERS = 4


class Rule(NamedTuple):
    connective: str
    premises: list[str]
    cf: float


def network(count, random):
    """The inputs, the goals, and layer by layer the rules of each conclusion: `count` in all, each of them needed."""
    width = count // (LAYERS * 5) * 2
    names = [[f"n{layer}_{index}" for index in range(width)] for layer in range(LAYERS + 1)]

    def rule(below, index):
        premises = list(dict.fromkeys([below[index], *random.sample(below, random.randint(1, 3))]))
        return Rule(random.choice(["and", "and", "or"]), premises, random.randint(20, 90) / 100)

    concluded = [
        {name: [rule(below, index) for _ in range(2 + index % 2)] for index, name in enumerate(layer)}
        for below, layer in pairwise(names)
    ]
    return names[0], names[-1], concluded


def network_text(inputs, goals, concluded):
    lines = [*(f"input {name}: yes/no" for name in inputs), *(f"goal {name}" for name in goals)]
    lines += [
        f"rule {name}_{index}: if {f' {connective} '.join(premises)} then {name} cf {cf}"
        for layer in concluded
        for name, rules in layer.items()
        for index, (connective, premises, cf) in enumerate(rules)
    ]
    return "\n".join(lines)
