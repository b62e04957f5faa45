"""Guidelines with dates, units, lists, series and tables of facts. The rules and patients are synthetic.

    pip install clipspy zen-engine
    python benchmarks/guidelines.py [dosing] [review] [facts] [series] [start] [--beside PYTHON]

`dosing` is one case with its advice, beside zen-engine. `review` is one patient's ten drugs against 50,000
interactions, and `facts` loads those from a file, both beside CLIPS. `series` gives the time of a case for each of its
values. `start` times a process that runs one case of a plain rulebase, beside the release that another Python holds.
"""

import argparse
import os
import sys
import tempfile
from datetime import date, datetime, timedelta
from itertools import cycle
from pathlib import Path
from random import Random

import peers
from timing import hardware, race, row, seconds, usage

import hedgerow

DOSING = """
input born: date
input seen: date default today
input female: yes/no
input weight: number 20..250 unit "kg"
input creatinine: number 15..1500 unit "umol/L" also "mg/dL" * 88.4
input hypertension: yes/no
input diabetes: yes/no
input stroke: yes/no
input bleeding: yes/no

let age = years(born, seen)
goal risk = hypertension + diabetes + 2 * stroke + (age >= 65) + (age >= 75) + female
goal clearance: number unit "mL/min" = (140 - age) * weight * (1.23 - 0.19 * female) / creatinine
goal dose: number unit "mg" when risk >= 2 and not bleeding

first match
  rule halved: if clearance >= 15 and (clearance <= 50 or weight <= 60) then dose = 30
  rule whole: if clearance >= 15 then dose = 60
end
rule refer: if bleeding then advise urgent "Find the source of the bleeding."
rule prescribe: if dose > 0 then advise "Prescribe {dose} once a day."
"""
DOSING_IN_ZEN = {
    "age": "d(seen).diff(born, 'year')",
    "risk": "(hypertension ? 1 : 0) + (diabetes ? 1 : 0) + (stroke ? 2 : 0) + (female ? 1 : 0)"
    " + ($.age >= 75 ? 2 : $.age >= 65 ? 1 : 0)",
    "clearance": "(140 - $.age) * weight * (female ? 1.04 : 1.23) / creatinine",
    "dose": "$.risk >= 2 and not bleeding and $.clearance >= 15 ? ($.clearance <= 50 or weight <= 60 ? 30 : 60) : null",
    "advice": "bleeding ? ['Find the source of the bleeding.']"
    " : $.dose != null ? ['Prescribe ' + string($.dose) + ' mg once a day.'] : []",
}
INTERACTIONS = """
input takes(?drug): yes/no default no open
fact interacts(?first, ?second) from "interactions.csv"
goal stop(?drug)
rule clash: if takes(?a) and takes(?b) and interacts(?a, ?b) then stop(?a)
"""
LOAD = """
input dose(?drug): number 0..500 unit "mg"
infer potency(?drug): number
fact potency(?drug) from "potencies.csv"
fact sedative(?drug) from "potencies.csv"
goal size = count(takes(?d))
goal load = sum(dose(?d) * potency(?d) if takes(?d) and sedative(?d))
"""
SERIES = """
input now: date
input level(?date: date): number 0..500
goal last = latest(level(?t) if ?t <= now)
goal lowest = min(level(?t) if days(?t, now) >= 0)
goal raised = count(level(?t) > 100)
"""
PAIRS = """
input now: date
input level(?date: date): number 0..500
goal rise
rule rose: if 0 < hours(?a, ?b) <= 48 and level(?b) - level(?a) >= 59 then rise
"""
PLAIN = "input age: number 0..120 term old = ramp(60, 80) goal admit rule frail: if age is old then admit cf 0.8"
DRUGS = [f"drug{index}" for index in range(2000)]


def in_turn(work, cases):
    stream = cycle(cases)
    return lambda: work(next(stream))


def patient(random):
    seen = date(2026, 1, 1) + timedelta(random.randrange(365))
    case = {"born": str(seen - timedelta(random.randrange(50 * 365, 95 * 365))), "seen": str(seen)}
    case |= {"weight": random.randrange(450, 1100) / 10, "creatinine": random.randrange(50, 300)}
    risks = {"female": 0.5, "hypertension": 0.6, "diabetes": 0.3, "stroke": 0.2, "bleeding": 0.05}
    return case | {name: random.random() < share for name, share in risks.items()}


def dosing():
    book, random = hedgerow.loads(DOSING), Random(1)
    cases = [patient(random) for _ in range(5000)]

    def ours(case):
        result = book.run(case)
        return result.value("risk"), result.value("clearance"), result.value("dose"), [x.text for x in result.advice()]

    def reader(formulas):
        evaluate = peers.zen_formulas(formulas)
        return lambda case: tuple(map(evaluate(case).get, ("risk", "clearance", "dose", "advice")))

    theirs = reader(DOSING_IN_ZEN)
    for case in cases:
        (risk, clearance, *rest), expected = ours(case), theirs(case)
        assert (risk, *rest) == (expected[0], *expected[2:]) and abs(clearance - expected[1]) < 1e-6, case
    race("dosing, dates as text", in_turn(ours, cases), {"zen-engine": in_turn(theirs, cases)})

    undated = [{name: answer for name, answer in case.items() if name != "seen"} for case in cases]
    today = reader(DOSING_IN_ZEN | {"age": "d().diff(born, 'year')"})
    race("dosing, `default today`", in_turn(ours, undated), {"zen-engine": in_turn(today, undated)})

    written = [
        case | {"weight": f"{case['weight'] * 2.2:.0f} lb", "creatinine": f"{case['creatinine'] / 88.4:.1f} mg/dL"}
        for case in cases
    ]
    race("dosing, units as text (numbers for zen)", in_turn(ours, written), {"zen-engine": in_turn(theirs, cases)})


def formulary(folder):
    """Writes the rules and their tables. Returns the interactions and the potencies."""
    random = Random(2)
    pairs = [(DRUGS[code // len(DRUGS)], DRUGS[code % len(DRUGS)]) for code in random.sample(range(2000**2), 50_000)]
    potencies = {drug: random.choice([0.5, 1, 2]) for drug in random.sample(DRUGS, 400)}
    (folder / "interactions.csv").write_text("first,second\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    (folder / "potencies.csv").write_text("drug,potency\n" + "".join(f"{a},{b}\n" for a, b in potencies.items()))
    (folder / "review.rules").write_text(INTERACTIONS + LOAD)
    return pairs, potencies


def review():
    with tempfile.TemporaryDirectory() as folder:
        pairs, potencies = formulary(Path(folder))
        book = hedgerow.load(Path(folder) / "review.rules")
    theirs, random = peers.clips_review(pairs, potencies), Random(3)

    def ours(case):
        result = book.run(case)
        return result.value("size"), result.value("load"), {drug for (drug,) in result.supported("stop")}

    for label, unlisted in ("ten drugs", 0), ("ten drugs, three that no rule knows", 3):
        others = [f"herb{index}" for index in range(200)]
        lists = [random.sample(DRUGS, 10 - unlisted) + random.sample(others, unlisted) for _ in range(1000)]
        cases = [{"takes": x, "dose": {drug: random.randint(1, 50) for drug in x if drug in potencies}} for x in lists]
        assert list(map(ours, cases)) == list(map(theirs, cases))
        race(f"review, {label}", in_turn(ours, cases), {"CLIPS": in_turn(theirs, cases)})


def facts():
    with tempfile.TemporaryDirectory() as name:
        pairs, _ = formulary(folder := Path(name))
        (folder / "facts.clp").write_text("".join(f"(interacts {a} {b})\n" for a, b in pairs))
        (path := folder / "interactions.rules").write_text(INTERACTIONS)
        theirs = {"CLIPS": lambda: peers.clips_loaded(folder / "facts.clp")}
        race("50,000 facts, loaded", lambda: hedgerow.load(path), theirs)
        race("the same, and a first case", lambda: hedgerow.load(path).run({"takes": DRUGS[:10]}), theirs)


def series():
    random, start = Random(4), datetime(2026, 1, 1)
    for label, rules in ("latest, min and count", SERIES), ("pairs within 48 hours", PAIRS):
        book = hedgerow.loads(rules)
        for size in 10, 100, 1000, 10_000:
            levels = {str(start + timedelta(hours=4 * index)): random.randint(60, 120) for index in range(size)}
            case = {"now": "2040-01-01", "level": levels}
            spent = seconds(lambda book=book, case=case: book.run(case))
            print(f"{label}, {size:,} values 4 hours apart: {spent * 1e3:.2f} ms, {spent / size * 1e6:.1f} µs each")


def start(beside):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    script = f"import hedgerow; hedgerow.loads({PLAIN!r}).run({{'age': 70}})"
    rounds = [[usage([python, "-c", script]).seconds for python in (sys.executable, beside)] for _ in range(15)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    row("starting, and one case of a plain rulebase", ours * 1e3, theirs * 1e3, "the other", "ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--beside", metavar="PYTHON", default=sys.executable)
    arguments = parser.parse_args()
    parts = {x.__name__: x for x in (dosing, review, facts, series)} | {"start": lambda: start(arguments.beside)}
    print(hardware())
    for part in arguments.parts or parts:
        parts[part]()
