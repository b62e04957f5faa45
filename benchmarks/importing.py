"""Imported fuzzy systems beside pyfuzzylite, and the time that importing takes.

    pip install pyfuzzylite
    python benchmarks/importing.py [FOLDER | FILE ...]

Each FLL file under the folder, such as fuzzylite's `examples`, runs one table of random cases in both engines, with
pyfuzzylite at the file's own resolution. The error is the largest difference from it at a resolution of 20,000,
as a share of the output's range, and is nan if only one of them has a value. Then, unless files were named, a synthetic
system of 10,000 rules is imported from each format.
"""

import sys
import tempfile
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import fuzzylite
import numpy as np
from timing import hardware, rates, row, seconds

import hedgerow

ROWS, THEIR_ROWS, COMPARED = 100_000, 5_000, 40
"""pyfuzzylite holds rows times resolution numbers at once, so it is given fewer rows where it integrates."""


def process(engine, columns):
    for variable, column in zip(engine.input_variables, columns, strict=True):
        variable.value = column
    engine.process()


def differences(ours, output):
    shares = abs(ours - output.value) / (output.maximum - output.minimum or 1)
    return np.where(np.isnan(ours) & np.isnan(output.value), 0.0, shares)


def race(path):
    try:
        book = hedgerow.import_file(path)
    except hedgerow.RuleError as error:
        print(f"{path.stem}: {error.diagnostics[0].message}")
        return
    engine, random = fuzzylite.FllImporter().from_file(path), np.random.default_rng(0)
    columns = np.array([random.uniform(x.minimum, x.maximum, ROWS) for x in engine.input_variables])
    integrals = [x.defuzzifier for x in engine.output_variables if hasattr(x.defuzzifier, "resolution")]
    table, theirs = dict(zip(book.inputs, columns, strict=True)), columns[:, : THEIR_ROWS if integrals else ROWS]
    ours, peers = rates([partial(book.run_table, table), partial(process, engine, theirs)], rounds=3)
    for defuzzifier in integrals:
        defuzzifier.resolution = 20_000
    process(engine, columns[:, :COMPARED])
    answers = book.run_table(table)
    pairs = zip(book.goals, engine.output_variables, strict=True)
    error = np.max([differences(answers[goal][:COMPARED], output) for goal, output in pairs])
    row(f"{path.parent.name}/{path.stem}, error {error:.0e}", ours * ROWS, peers * theirs.shape[1], "pyfuzzylite")


def large_systems():
    """Four inputs of ten terms, with a rule for each of their combinations."""
    names, rules = [*"abcd", "y"], [(*terms, sum(terms) % 10) for terms in product(range(10), repeat=4)]
    corners = [f"{term - 1} {term} {term + 1}" for term in range(10)]
    worded = [
        f"if {' and '.join(f'{x} is t{term}' for x, term in zip(names, rule[:4], strict=False))} then y is t{rule[4]}"
        for rule in rules
    ]
    fis, fcl, fll = ["[System]"], ["FUNCTION_BLOCK large"], ["Engine: large"]
    for place, name in enumerate(names, 1):
        fis += ["[Output1]" if name == "y" else f"[Input{place}]", f"Name='{name}'", "Range=[0 9]"]
        fis += [f"MF{term + 1}='t{term}':'trimf',[{corners[term]}]" for term in range(10)]
        block = "DEFUZZIFY" if name == "y" else "FUZZIFY"
        fcl += [f"{block} {name}", *(f"TERM t{x} := trian {corners[x]};" for x in range(10)), f"END_{block}"]
        fll += [f"{'Output' if name == 'y' else 'Input'}Variable: {name}", "range: 0 9"]
        fll += [f"term: t{term} Triangle {corners[term]}" for term in range(10)]
    fis += ["[Rules]", *("{} {} {} {}, {} (1) : 1".format(*(term + 1 for term in rule)) for rule in rules)]
    fcl += ["RULEBLOCK all ACCU : MAX;", *(f"RULE {x} : {text};" for x, text in enumerate(worded))]
    fll += ["aggregation: Maximum", "defuzzifier: Centroid", "RuleBlock:", "conjunction: Minimum"]
    fll += ["implication: Minimum", *(f"rule: {text}" for text in worded)]
    return {"fis": fis, "fcl": [*fcl, "END_RULEBLOCK END_FUNCTION_BLOCK"], "fll": fll}


def main():
    print(hardware())
    warnings.simplefilter("ignore")
    named = [*map(Path, sys.argv[1:])]
    for given in named:
        for path in sorted(given.rglob("*.fll")) if given.is_dir() else [given]:
            race(path)
    if any(map(Path.is_file, named)):
        return
    with tempfile.TemporaryDirectory() as folder:
        for format, lines in large_systems().items():
            (path := Path(folder, f"large.{format}")).write_text("\n".join(lines))
            load = partial(hedgerow.loads, hedgerow.import_file(path).text)
            importing = seconds(partial(hedgerow.import_file, path))
            row(f"import and load 10,000 rules of {format.upper()}", importing, seconds(load), "load alone", "s")


if __name__ == "__main__":
    main()
