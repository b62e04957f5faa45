"""Fuzzy systems beside ferrifuzz and pyfuzzylite, on synthetic rules and data. The answers are compared first.

    pip install ferrifuzz && pip install --no-deps pyfuzzylite
    python benchmarks/fuzzy.py [--seed N]

The peers sample the output at 100 points, where Hedgerow's result is exact.
"""

import argparse
from itertools import product
from random import Random
from typing import NamedTuple

import ferrifuzz
import fuzzylite
import numpy as np
from timing import hardware, race, rate, row

import hedgerow

CASES, ROWS, LITE_ROWS = 200, 50_000, 1_000


class System(NamedTuple):
    label: str
    inputs: int
    terms: int
    shape: str = "triangle"
    implication: str = "min"
    method: str = "centroid"
    spread: float = 1.0
    """At 1, a triangle ends at its neighbours' peaks."""


SYSTEMS = [
    System("triangles", 2, 3),
    System("triangles", 2, 7),
    System("triangles", 4, 5),
    System("trapezoids", 3, 4, "trapezoid"),
    System("Sugeno", 2, 7, method="weighted_average"),
    System("gaussians", 2, 5, "gaussian"),
    System("scaled triangles", 2, 5, implication="product"),
    System("wide triangles", 2, 5, spread=1.8),
    System("scaled wide triangles", 2, 5, implication="product", spread=1.8),
    System("scaled gaussians", 2, 5, "gaussian", "product"),
    System("mean of maxima", 2, 5, method="mom"),
]


def partition(system, random):
    """The parameters of some unevenly spaced terms that cover 0 to 100."""
    step = 100 / (system.terms - 1)
    peaks = [round(step * (index + random.uniform(-0.2, 0.2)), 1) for index in range(-1, system.terms + 1)]
    return [
        {
            "triangle": (round(b - (b - a) * system.spread, 1), b, round(b + (c - b) * system.spread, 1)),
            "trapezoid": (a, round(b - step / 5, 1), round(b + step / 5, 1), c),
            "gaussian": (b, round((c - a) / 5, 1)),
        }[system.shape]
        for a, b, c in zip(peaks, peaks[1:], peaks[2:], strict=False)
    ]


def build_hedgerow(system, terms, rules):
    lines, sugeno = [], system.method == "weighted_average"
    for name, shapes in terms.items():
        options = "combine mean" if sugeno else f"0..100 implication {system.implication} defuzzify {system.method}"
        lines.append(f"goal out: number {options}" if name == "out" else f"input {name}: number 0..100")
        lines += [f"term t{index} = {system.shape}{shape}" for index, shape in enumerate(shapes)]
    for index, (premise, term) in enumerate(rules):
        conclusion = f"out = {terms['out'][term][1]}" if sugeno else f"out is t{term}"
        lines.append(f"rule {index}: if {premise} then {conclusion}")
    return hedgerow.loads("\n".join(lines))


def build_ferrifuzz(system, terms, rules):
    built = ferrifuzz.FuzzySystem(defuzz_method=system.method, implication=system.implication, resolution=100)
    for name, shapes in terms.items():
        variable = ferrifuzz.Variable(name, 0, 100)
        for index, shape in enumerate(shapes):
            single = name == "out" and system.method == "weighted_average"
            make, parameters = ("singleton", shape[1:2]) if single else (system.shape, shape)
            variable[f"t{index}"] = getattr(ferrifuzz.mf, make)(*parameters)
        (built.add_output if name == "out" else built.add_input)(variable)
    for premise, term in rules:
        built += f"if {premise} then out is t{term}"
    return built


def build_fuzzylite(system, terms, rules):
    shape, sugeno = getattr(fuzzylite, system.shape.title()), system.method == "weighted_average"
    sets = {name: [shape(f"t{index}", *p) for index, p in enumerate(shapes)] for name, shapes in terms.items()}
    outputs = sets.pop("out")
    if sugeno:
        outputs = [fuzzylite.Constant(f"t{index}", p[1]) for index, p in enumerate(terms["out"])]
    methods = {"centroid": fuzzylite.Centroid(100), "mom": fuzzylite.MeanOfMaximum(100)}
    joining = {"defuzzifier": methods.get(system.method, fuzzylite.WeightedAverage())}
    joining["aggregation"] = None if sugeno else fuzzylite.Maximum()
    block = fuzzylite.RuleBlock(
        conjunction=fuzzylite.Minimum(),
        implication=fuzzylite.Minimum() if system.implication == "min" else fuzzylite.AlgebraicProduct(),
        activation=fuzzylite.General(),
        rules=[fuzzylite.Rule.create(f"if {premise} then out is t{term}") for premise, term in rules],
    )
    engine = fuzzylite.Engine(
        input_variables=[fuzzylite.InputVariable(name, minimum=0, maximum=100, terms=x) for name, x in sets.items()],
        output_variables=[fuzzylite.OutputVariable("out", minimum=0, maximum=100, terms=outputs, **joining)],
        rule_blocks=[block],
    )

    def run(table):
        for name, column in table.items():
            engine.input_variable(name).value = column
        engine.process()
        return engine.output_variable("out").value

    return run


def compare(system, seed):
    random, names = Random(seed), [f"x{index}" for index in range(system.inputs)]
    terms = {name: partition(system, random) for name in [*names, "out"]}
    rules = [
        (" and ".join(f"{name} is t{term}" for name, term in zip(names, cell, strict=True)), random.choice(cell))
        for cell in product(range(system.terms), repeat=system.inputs)
    ]
    book, ferri, lite = (build(system, terms, rules) for build in (build_hedgerow, build_ferrifuzz, build_fuzzylite))
    table = {name: np.random.default_rng([seed, index]).uniform(0, 100, ROWS) for index, name in enumerate(names)}
    few = {name: column[:LITE_ROWS] for name, column in table.items()}
    cases = [{name: float(table[name][index]) for name in names} for index in range(CASES)]

    def ours():
        return [book.run(case).value("out") for case in cases]

    def theirs():
        return [ferri(case)["out"] for case in cases]

    np.testing.assert_allclose(book.run_table(few)["out"][:CASES], ours(), atol=1e-6)
    for answers in (theirs(), lite(few)[:CASES]):  # A grid can miss one of two near-equal maxima.
        assert np.quantile(np.abs(np.subtract(answers, ours())), 0.9 if system.method == "mom" else 1) < 1

    label = f"{system.label}, {len(rules)} rules"
    race(f"{label}, one case", ours, {"ferrifuzz": theirs}, CASES)
    peers = (
        (rate(lambda: ferri.compute_batch(table), ROWS, 2), "ferrifuzz"),
        (rate(lambda: lite(few), LITE_ROWS), "pyfuzzylite"),
    )
    row(f"{label}, table", rate(lambda: book.run_table(table), ROWS, 2), *max(peers))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the systems whose label has these words")
    arguments = parser.parse_args()
    print(hardware())
    for system in SYSTEMS:
        if arguments.only in system.label:
            compare(system, arguments.seed)
