"""One case through decision lists, choices given as text, missing values and variables. All of it is synthetic.

pip install clipspy zen-engine
python benchmarks/features.py [--seed N]
"""

import argparse
from random import Random

import numpy as np
from peers import clips_interactions, zen_list
from timing import hardware, race, rates, row

import hedgerow

CASES = 200
NUMBERS = ["age", "pulse", "pressure", "weight"]
CHOICES = {"ward": ["medical", "surgical", "day case", "acute"], "route": ["oral", "injected", "inhaled"]}
OUTCOMES = ["low", "raised", "high", "urgent"]


def decision_lists(count, random):
    """Each rule tests one choice and two numbers, narrowly enough that cases reach the later rules."""
    lines = [f"input {name}: number 0..100" for name in NUMBERS]
    lines += [f'input {name}: one of "' + '", "'.join(values) + '"' for name, values in CHOICES.items()]
    lines += [f"goal risk: one of {', '.join(OUTCOMES)}", "first match skipping unknown"]
    rows, reach = [], int(220 / count**0.5)
    for index in range(count):
        (a, b), choice, outcome = random.sample(NUMBERS, 2), random.choice([*CHOICES]), random.choice(OUTCOMES)
        tests = {a: f"> {100 - random.randint(1, reach)}", b: f"<= {random.randint(1, min(99, 2 * reach))}"}
        value = f'"{random.choice(CHOICES[choice])}"'
        lines.append(
            f"rule {index}: if {choice} is {value} and {a} {tests[a]} and {b} {tests[b]} then risk is {outcome}"
        )
        rows.append(({choice: value, **tests}, outcome))
    book = hedgerow.loads("\n".join([*lines, "otherwise risk is low", "end"]))
    peer = zen_list([*CHOICES, *NUMBERS], [*rows, ({}, "low")])
    whole = [
        {name: random.randint(0, 100) for name in NUMBERS} | {name: random.choice(x) for name, x in CHOICES.items()}
        for _ in range(CASES)
    ]
    spellings = {
        "text choices": whole,
        "20% left out": [{name: x for name, x in case.items() if random.random() > 0.2} for case in whole],
        "numpy numbers": [case | {name: np.float64(case[name]) for name in NUMBERS} for case in whole],
        "numbers as text": [case | {name: f"{case[name]}.0" for name in NUMBERS} for case in whole],
    }
    for label, cases in spellings.items():
        theirs = cases if label == "20% left out" else whole

        def ours(cases=cases):
            return [book.run(case).value("risk") for case in cases]

        assert ours() == [*map(peer, theirs)]
        race(f"{count}-rule list, {label}", ours, {"zen-engine": lambda cases=theirs: [*map(peer, cases)]}, CASES)


def interactions(drugs, random):
    """A case lists the five drugs that are taken, so each has its own keys."""
    names = [f"drug{index}" for index in range(drugs)]
    pairs = [(a, b) for a in names for b in random.sample(names, 4)]
    book = hedgerow.loads(
        "input takes(?drug): yes/no default no  goal avoid(?drug)\n"
        "rule interaction: if takes(?a) and interacts(?a, ?b) then avoid(?b)\n"
        + "\n".join(f"fact interacts({a}, {b}) cf 0.8" for a, b in pairs)
    )
    peer, lists = clips_interactions(pairs), [random.sample(names, 5) for _ in range(CASES)]
    cases = [{f"takes({name})": True for name in taken} for taken in lists]
    others = [pairs[4 * names.index(random.choice([taken[0], *names[:2]]))][1] for taken in lists]
    asked = [(case, taken, f"avoid({name})", name) for case, taken, name in zip(cases, lists, others, strict=True)]

    def ours():
        return [book.run(case).certainty(goal) > 0 for case, _, goal, _ in asked]

    def theirs():
        return [name in peer(taken) for _, taken, _, name in asked]

    assert ours() == theirs() and any(ours())
    race(f"variables, 5 of {drugs:,} drugs", ours, {"CLIPS": theirs}, CASES)


CLASH = """input takes(?drug): yes/no default no  goal clash(?a, ?b)  goal review
rule pair: if takes(?a) and takes(?b) and interacts(?a, ?b) then clash(?a, ?b)
rule any: if clash(?a, ?b) then review
"""
ADDITIONS = {
    "interactions alone": ("", lambda taken: {}),
    "one drug unknown": ("", lambda taken: {f"takes({taken[0]})": None}),
    "against, and a veto": (
        "input cleared(?drug): yes/no default no\n"
        "rule mutual: if interacts(?b, ?a) then not clash(?a, ?b) cf 0.2\n"
        "rule cleared: if cleared(?a) then never clash(?a, ?b)",
        lambda taken: {f"cleared({taken[0]})": True},
    ),
    "a sum of doses": (
        "input dose(?drug): number 0..100  goal total: number combine sum\n"
        "rule total: if takes(?drug) then total = dose(?drug)",
        lambda taken: {f"dose({name})": 5 for name in taken},
    ),
    "a decision list": (
        "goal action(?drug): one of stop, keep\n"
        "first match rule stop: if clash(?drug, ?other) then action(?drug) is stop\n"
        "otherwise action(?drug) is keep end\n"
        "rule stopped: if takes(?drug) and action(?drug) is stop then review",
        lambda taken: {},
    ),
    "a cycle": ("rule onward: if clash(?a, ?b) and clash(?b, ?c) then clash(?a, ?c)", lambda taken: {}),
}


def growth(label, random):
    """The time for ten drugs against ten times the drugs and facts, as a multiple of that against the fewer."""
    rules, more_answers = ADDITIONS[label]
    works = []
    for drugs in (2000, 200):
        names = [f"drug{index}" for index in range(drugs)]
        facts = (f"fact interacts({a}, {b}) cf 0.8" for a in names for b in random.sample(names, 10))
        book = hedgerow.loads("\n".join([CLASH, rules, *facts]))
        lists = [random.sample(names, 10) for _ in range(CASES)]
        cases = [{f"takes({name})": True for name in taken} | more_answers(taken) for taken in lists]
        works.append(lambda book=book, cases=cases: [book.run(case).certainty("review") for case in cases])
    many, few = (1e6 / CASES / speed for speed in rates(works))
    row(f"20,000 facts, {label}", many, few, "2,000 facts", "µs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    random = Random(parser.parse_args().seed)
    print(hardware())
    for count in (10, 200):
        decision_lists(count, random)
    for drugs in (20, 1000):
        interactions(drugs, random)
    for label in ADDITIONS:
        growth(label, random)
