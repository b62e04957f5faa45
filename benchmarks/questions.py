"""How many questions a consultation asks until every goal is settled, against asking in rule order.

    python benchmarks/questions.py [RULEBASE ...]

Both ways ask only what can still matter. A cell that is empty is answered "unknown"; a case that never settles
counts every question asked.
"""

import csv
import sys
from pathlib import Path
from statistics import mean

import hedgerow
from hedgerow.inference.cases import Case, read_case
from hedgerow.inference.relevance import Relevance
from hedgerow.inference.steps import descend
from hedgerow.language.files import shipped_names

DATA = Path(__file__).parent.parent / "examples" / "data"


def cases_for(name, book):
    with open(DATA / f"{'bdims' if name == 'tibial' else name.removesuffix('-list')}.csv", encoding="utf-8") as file:
        return [{key: row.get(key) for key in book.inputs} for row in csv.DictReader(file)]


def asked_by_hedgerow(book, case):
    consultation, asked = book.consult(), []
    while consultation.question and not consultation.settled:
        asked.append(consultation.question.name)
        consultation.answer(case[asked[-1]])
    return asked


def asked_in_rule_order(book, case):
    """The first open condition of the first rule in the file that can still matter."""
    answers, given = read_case(book.model, case).answers, {}
    places = {clause: place for place, clause in enumerate(book.model.clauses)}
    while True:
        known = book.engine.evaluate(Case(given), defaults=False)
        if all(map(known.settled, known.goals)):
            break
        operands = Relevance(book.model, known.values).operands
        rules = [step for step in descend(known.plan.goals.values(), operands) if step.kind == "rule"]
        steps = descend(sorted(rules, key=lambda rule: places[rule.detail.clause]), operands)
        inputs = (step.statement.subject for step in steps if step.kind == "input")
        if (subject := next((subject for subject in inputs if subject not in given), None)) is None:
            break
        given = {**given, subject: answers[subject]}
    return [subject.name for subject in given]


def main():
    print(
        f"{'rulebase':<16}{'rows':>6}{'inputs':>8}{'asked':>8}{'in rule order':>15}{'ratio':>7}{'ratio of costs':>16}"
    )
    for name in sys.argv[1:] or shipped_names():
        book = hedgerow.load(name)
        cases = cases_for(name, book)
        both = [[way(book, case) for case in cases] for way in (asked_by_hedgerow, asked_in_rule_order)]
        ours, theirs = (mean(map(len, asked)) for asked in both)
        spent, other = (sum(book.inputs[key].cost for keys in asked for key in keys) for asked in both)
        figures = f"{ours:>8.2f}{theirs:>15.2f}{ours / theirs:>7.2f}{spent / other:>16.2f}"
        print(f"{name:<16}{len(cases):>6}{len(book.inputs):>8}{figures}", flush=True)


if __name__ == "__main__":
    main()
