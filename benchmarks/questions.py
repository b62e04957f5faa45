"""How many questions a consultation asks until every goal is settled, against asking in rule order.

    python benchmarks/questions.py [RULEBASE ...]

Both ways ask only what can still matter. A cell that is empty is answered "unknown"; a case that never settles
counts every question asked. For a goal with two values, "with hindsight" knows every answer beforehand, and asks
first for those that do most for the value that wins.
"""

import csv
import sys
from pathlib import Path
from statistics import mean

import hedgerow
from hedgerow.inference.cases.case import Case
from hedgerow.inference.cases.reading import read_case
from hedgerow.inference.consulting.relevance import Relevance
from hedgerow.inference.planning import steps as st
from hedgerow.inference.planning.steps import descend
from hedgerow.language.syntax.files import shipped_names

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
        rules = [step for step in descend(known.plan.goals.values(), operands) if isinstance(step, st.Firing)]
        steps = descend(sorted(rules, key=lambda rule: places[rule.clause]), operands)
        inputs = (step.atom.subject for step in steps if isinstance(step, st.Input))
        if (subject := next((subject for subject in inputs if subject not in given), None)) is None:
            break
        given = {**given, subject: answers[subject]}
    return [subject.name for subject in given]


def asked_with_hindsight(book, case):
    (goal,) = book.goals
    winner = f"{goal} is {book.run(case).value(goal) or book.goals[goal].values[0]}"
    order = sorted(case, key=lambda key: -book.run({key: case[key]}).range(winner)[0])
    counts = (n for n in range(len(order)) if book.run({key: case[key] for key in order[:n]}).settled(goal))
    return order[: next(counts, len(order))]


def main():
    print(
        f"{'rulebase':<16}{'rows':>6}{'inputs':>8}{'asked':>8}{'in rule order':>15}{'ratio':>7}{'with hindsight':>16}"
    )
    for name in sys.argv[1:] or shipped_names():
        book = hedgerow.load(name)
        cases = cases_for(name, book)
        is_vote = [len(goal.values) for goal in book.goals.values()] == [2] and not book.model.lists
        ways = [asked_by_hedgerow, asked_in_rule_order, *[asked_with_hindsight] * is_vote]
        ours, theirs, *best = (mean(len(way(book, case)) for case in cases) for way in ways)
        figures = f"{ours:>8.2f}{theirs:>15.2f}{ours / theirs:>7.3f}" + "".join(f"{n / theirs:>16.3f}" for n in best)
        print(f"{name:<16}{len(cases):>6}{len(book.inputs):>8}{figures}", flush=True)


if __name__ == "__main__":
    main()
