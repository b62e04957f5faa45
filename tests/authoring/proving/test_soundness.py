"""Random claims about random rulebases, against brute force. What is proved, no case may break."""

import random
from collections import Counter

import pytest

import hedgerow

DEGREES = (0, 0, 1, 1, 1, 0.5, 0.2, 0.9)
DAYS = ("1950-02-28", "1952-02-29", "2016-03-01", "2017-02-28", "2017-03-01", "2017-03-02 08:00", "2017-03-09")
DRUGS = ("ant", "bee", "cow", "xylo", "yak", "zebu")


class Family:
    """Synthetic declarations, the conditions and numbers that rules over them may use, and a way to answer them."""

    def __init__(self, head, conditions, numbers, answer, premises=()):
        self.head, self.conditions, self.numbers, self.answer, self.premises = (
            head,
            conditions,
            numbers,
            answer,
            premises,
        )


def some(chance, words, answer):
    return {word: answer() for word in chance.sample(words, chance.randrange(len(words) + 1))}


def with_doses(chance):
    takes = some(chance, DRUGS, lambda: chance.choice((1, 1, 1, 0.5, 0)))
    return {
        "a": chance.choice(DEGREES),
        "takes": takes,
        "dose": {x: chance.choice((0, 2, 5, 10)) for x in (*DRUGS[:3], *takes)},
    }


FAMILIES = {
    "degrees": Family(
        "input a: yes/no input b: yes/no input k: one of red, green, blue\n"
        "input x: number 0..10 term low = ramp(6, 2) term mid = triangle(2, 5, 8) term high = sigmoid(7, 2)",
        [
            "a",
            "b",
            "very a",
            "k is red",
            "k in (red, blue)",
            "x is low",
            "x is mid",
            "x is not high",
            "x > 5",
            "x <= 2",
        ],
        ["x", "a + b", "2 * a + (x > 5)", "3"],
        lambda r: {
            "a": r.choice(DEGREES),
            "b": r.choice(DEGREES),
            "k": r.choice(["red", "green", "blue", "red 50%, green 50%", "blue 30%", "red, blue", "red, green, blue"]),
            "x": r.choice((0, 2, 3.5, 5, 6, 8, 10)),
        },
    ),
    "formulas": Family(
        "input a: yes/no input x: number -4..10 input y: number 0..10 input n: whole number 0..4\nlet ratio = x / y",
        ["a", "x > y", "x >= 2 * y", "x + y < 6", "ratio >= 1", "ratio < 2", "n > 2", "n = 3", "sqrt(x) < 2", "x = y"],
        ["ratio", "min(x, y)", "round(x / 3)", "mod(n, 2)", "abs(x - y)", "x * y / 10", "ceil(y / 4)", "n ^ 2", "3"],
        lambda r: {
            "a": r.choice(DEGREES),
            "x": r.choice((-4, -1, 0, 1, 2.5, 4, 5, 10)),
            "y": r.choice((0, 0.5, 1, 2.5, 5, 10)),
            "n": r.randrange(5),
        },
    ),
    "dates": Family(
        "input a: yes/no input born: date input seen: date\nlet age = years(born, seen)",
        [
            "a",
            "age >= 65",
            "age < 1",
            "born < 2017-03-01",
            "seen >= 2017-03-01",
            "born <= seen",
            "days(born, seen) > 7",
        ],
        ["age", "months(born, seen)", "days(born, seen)", "3"],
        lambda r: {"a": r.choice(DEGREES), "born": r.choice(DAYS), "seen": r.choice(DAYS)},
    ),
    "lists": Family(
        "input a: yes/no input takes(?d): yes/no default no open input dose(?d): number 0..10\n"
        "fact kind(ant, sharp) fact kind(bee, sharp) fact kind(cow, blunt) cf 0.8\n"
        "let share(?d) = 4 / dose(?d)\nrule heavy: if takes(?d) and share(?d) < 1 then heavy(?d)\n"
        "rule sorted: if takes(?d) and kind(?d, ?k) then sorted",
        [
            "a",
            "takes(ant)",
            "takes(cow)",
            "heavy(bee)",
            "count(takes(?e)) >= 2",
            "count(heavy(?e)) < 1",
            "dose(ant) > 2",
        ],
        [
            *(f"{name}(dose(?e) if takes(?e))" for name in ("sum", "min", "max", "mean")),
            *("count(takes(?e))", "count(takes(?e) and kind(?e, sharp))", "max(share(?e) if takes(?e))", "3"),
        ],
        with_doses,
        [
            *("takes(?d)", "heavy(?d)", "takes(?d) and kind(?d, sharp)", "takes(?d) and not kind(?d, sharp)"),
            *("takes(?d) and takes(?o) and ?d != ?o", "takes(?d) and takes(?o) and dose(?d) > dose(?o)"),
        ],
    ),
    "series": Family(
        "input a: yes/no input now: date input level(?date: date): number 1..10",
        ["a", "count(level(?e) > 4) >= 2", "latest(level(?e)) > 4", "max(level(?e)) < 5", "now < 2017-03-02"],
        ["latest(level(?e) if ?e <= now)", "min(level(?e) if 0 <= days(?e, now) <= 7)", "mean(level(?e))", "3"],
        lambda r: {
            "a": r.choice(DEGREES),
            "now": r.choice(DAYS[3:]),
            "level": some(r, DAYS[2:], lambda: r.choice((1, 3, 5, 10))),
        },
        ["level(?s) > 4 and ?s <= now", "?s < ?t and level(?t) - level(?s) >= 4"],
    ),
}
EXPECTATIONS = {
    "p": lambda r: r.certainty("p") > 0,
    "p is no": lambda r: r.range("p")[1] <= 0,
    "q": lambda r: r.certainty("q") > 0,
    "q is no": lambda r: r.range("q")[1] <= 0,
    "q <= 0.7": lambda r: r.certainty("q") <= 0.7 + 1e-9,
    "c is one": lambda r: r.value("c") == "one",
    "c is not one": lambda r: r.value("c") != "one",
    "c is not unknown": lambda r: r.value("c") is not None,
    "v is unknown": lambda r: r.value("v") is None,
    "v is not unknown": lambda r: r.value("v") is not None,
    "v <= 10": lambda r: r.value("v") is not None and r.value("v") <= 10 + 1e-9,
    "v > 0": lambda r: r.value("v") is not None and r.value("v") > 1e-12,
    "v applies": lambda r: r.applies("v") is True,
    "v does not apply": lambda r: r.applies("v") is False,
    'advise "Go."': lambda r: bool(r.advice()),
    'not advise "Go."': lambda r: r.range("advice 1")[1] <= 0,
}


def rulebase_and_conditions(chance, family):
    atoms = chance.sample(family.conditions, 4)
    atoms.append(f"{chance.choice(family.numbers[:-1])} {chance.choice(('<', '>=', '>', '<='))} {chance.randrange(6)}")

    def condition(more=(), depth=2):
        if not depth or chance.random() < 0.45:
            return chance.choice(("", "", "not ")) + f"({chance.choice([*atoms, *more])})"
        return (
            f"({condition(more, depth - 1)} {chance.choice(('and', 'and', 'or', 'xor'))} {condition(more, depth - 1)})"
        )

    def premise(*more):
        if family.premises and chance.random() < 0.4:
            return f"{chance.choice(family.premises)} and {condition(more, 0)}"
        return condition(more)

    text = f"""{family.head}
    {chance.choice(("", "", "set threshold = 0.2", "set and = product", "set or = probsum"))}
    goal p goal q goal c: one of one, two
    goal v: number {chance.choice(("", "combine sum", "combine max", "default 1"))} when {condition(["p"], 0)}
    rule 1: if {premise()} then p {chance.choice(("", "", "cf 0.6"))}
    rule 2: if {premise()} then {chance.choice(("p", "not p cf 0.5", "never p"))}
    rule 3: if {premise("p")} then q cf 0.7 and advise "Go."
    rule 4: if {premise("p")} then {chance.choice(("q", "not q", "never q"))}
    first match
      rule 5: if {premise("q")} then c is one and v = {chance.choice(family.numbers)}
      rule 6: if {premise()} then c is two and v = {chance.choice(family.numbers)}
      {chance.choice(("", "otherwise c is two and v = 2"))}
    end"""
    return text, [f"{condition(['p', 'q', 'v > 2'], 1)} and {condition((), 1)}" for _ in range(3)]


def compare(name, seed, cases=60, claims=4):
    """The kinds of verdict on some claims, each checked against the cases."""
    chance, family = random.Random(f"{name} {seed}"), FAMILIES[name]
    text, conditions = rulebase_and_conditions(chance, family)
    marks = "".join(f"\ngoal met{i} rule met{i}: if {condition} then met{i}" for i, condition in enumerate(conditions))
    book, answers = hedgerow.loads(text + marks), [family.answer(chance) for _ in range(cases)]
    results, kinds = list(map(book.run, answers)), Counter()
    for index, condition in enumerate(conditions):
        met = [(case, x) for case, x in zip(answers, results, strict=True) if x.certainty(f"met{index}") == 1]
        breaks = {words: [case for case, x in met if not holds(x)] for words, holds in EXPECTATIONS.items()}
        # Claims that few cases break are those that a faulty proof would let through.
        rare = sorted((words for words in breaks if breaks[words]), key=lambda words: len(breaks[words]))
        unbroken = [words for words in breaks if not breaks[words]]
        for words in (*rare[: claims // 2], *chance.sample(unbroken, min(len(unbroken), claims // 2))):
            claim = f'{text}\ntest "claim": whenever {condition} expect {words}'
            (outcome,) = hedgerow.run_tests(hedgerow.loads(claim))
            kinds[kind := outcome.verdict.kind] += 1
            assert kind != "proved" or not breaks[words], (claim, breaks[words][0])
            assert kind != "never met" or not met, (claim, met[0][0])
            assert outcome.passed == (kind == "proved")
            assert kind != "broken" or not EXPECTATIONS[words](outcome.result), claim
    return kinds


@pytest.mark.parametrize("name", FAMILIES)
def test_no_case_breaks_what_is_proved(name, monkeypatch):
    monkeypatch.setattr("hedgerow.authoring.proving.verdicts._STEPS_FOR_ANY", 40_000)
    kinds = sum((compare(name, seed, claims=2) for seed in range(3)), Counter())
    assert kinds["proved"] and kinds["broken"]
