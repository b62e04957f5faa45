"""Random guidelines with dates, lists, series, aggregates, `when` and advice, and a slow reference. All synthetic."""

import math
from datetime import datetime, timedelta
from itertools import product

from hedgerow.language.syntax import tree as s

from .reference import FALSE, TRUE, UNKNOWN, Reference, is_point, lanes

HEAD = """
input takes(?drug): yes/no default no open
input dose(?drug): number 0..50
input level(?date: date): number 0..50
input born: date
input now: date
input flag: yes/no
infer kind(?drug, ?kind)
fact kind(alpha, red) fact kind(beta, red) cf 0.5 fact kind(gamma, blue)
"""
DRUGS = "alpha", "beta", "gamma", "zinc"
START = datetime(2024, 2, 27)
_ON_DRUGS = "takes(?d)", "takes(?d) and kind(?d, red)", "takes(?d) and dose(?d) > 15", "takes(?d) and not flag"
_ON_DATES = "?t <= now", "0 <= days(?t, now) <= 2", "level(?t) > 15", "hours(?t, now) > 24 and level(?t) < 35"
_PLAIN = "years(born, now)", "months(now, born)", "mod(floor(days(born, now)), 7)", "ceil(15% * years(born, now))"


def _formula(random):
    function = random.choice(["count", "sum", "min", "max", "mean", "latest", None])
    if function is None:
        return random.choice(_PLAIN)
    if function == "latest" or random.random() < 0.4:
        formula, condition = random.choice(["level(?t)", "level(?t) - 20"]), random.choice(_ON_DATES)
        if function == "count":
            return f"count(level(?t) >= 0 and {condition})"
    else:
        formula, condition = random.choice(["dose(?d)", "20 - dose(?d)"]), random.choice(_ON_DRUGS)
        if random.random() < 0.25:
            condition += " and count(takes(?e) and ?e != ?d) >= 1"
        if function == "count":
            return f"count({condition})"
    return f"{function}({formula} if {condition})" if random.random() < 0.85 else f"{function}({formula})"


def rules(random):
    """Every name is declared after those that it depends on."""

    def test():
        return f"{random.choice(['a', 'b', _formula(random)])} {random.choice(['<', '>='])} {random.choice([1, 2, 20])}"

    return f"""{HEAD}
goal a = {_formula(random)}
goal b = {_formula(random)} + flag
goal warn(?drug)
goal c: number combine sum when {test()} {random.choice(["and", "or"])} flag
goal d = {_formula(random)} when flag
rule 1: if takes(?x) and kind(?x, ?k) and count(takes(?y) and kind(?y, ?k)) > 1 then warn(?x) cf 0.8
rule 2: if takes(?x) and {test()} then warn(?x) cf 0.5
rule 3: if {test()} then c = 7
rule 4: if warn(?x) then advise "Look at {{x}}."
"""


def _moment(random):
    return (START + timedelta(hours=12 * random.randrange(10))).isoformat(" ", "minutes").removesuffix(" 00:00")


def case(random):
    """With every answer, and each list given whole."""
    takes = {drug: random.choice([1, 1, 0.5]) for drug in random.sample(DRUGS, random.randrange(5))}
    return {
        "takes": takes,
        "dose": {drug: random.choice([0, 10, 20, 40]) for drug in DRUGS if drug != "zinc" or drug in takes},
        "level": {_moment(random): random.choice([10, 20, 40]) for _ in range(random.randrange(5))},
        "born": random.choice(["2000-02-29", "1999-03-01", "2024-01-31", "2025-02-28"]),
        "now": _moment(random),
        "flag": random.choice([0, 1, 1, 0.25]),
    }


def withheld(random, whole):
    """The same case with some answers, items or whole lists unknown."""

    def less(answer):
        if random.random() < 0.2:
            return None
        return {key: less(item) for key, item in answer.items()} if isinstance(answer, dict) else answer

    return {name: less(answer) for name, answer in whole.items()}


def _months(a, b):
    if b < a:
        return -_months(b, a)
    return 12 * (b.year - a.year) + b.month - a.month - ((b.day, b.time()) < (a.day, a.time()))


_FUNCTIONS = {
    "days": lambda a, b: (b - a) / timedelta(days=1),
    "hours": lambda a, b: (b - a) / timedelta(hours=1),
    "months": _months,
    "years": lambda a, b: int(_months(a, b) / 12),
    "floor": math.floor,
    "ceil": lambda x: math.ceil(round(x, 9)),
    "mod": lambda a, b: a % b,
}


class GuidelineReference(Reference):
    """For a `case`, in which only a number with no value can leave something open."""

    def __init__(self, book, whole):
        flat = {name: answer for name, answer in whole.items() if not isinstance(answer, dict)}
        for name in whole.keys() - flat.keys():
            flat |= {f"{name}({key})": answer for key, answer in whole[name].items()}
        super().__init__(book, flat)
        for name in book.model.advice:
            self.conclude([name])

    def conclude(self, names):
        whens = [self.model.symbols[name].when for name in names]
        if any(whens):
            super().conclude(list(filter(None, whens)))
        return super().conclude(names)

    def applies(self, name):
        return self.found[when, (), None] if (when := self.model.symbols[name].when) else TRUE

    def matched(self, clause):
        for binding, degree in super().matched(clause):
            yield binding, lanes(self.all, degree, self.applies(clause.conclusions[0].subject.name))

    def value(self, symbol, rules):
        if not self.applies(symbol.name)[1]:
            return None
        if not symbol.has_formula:
            return super().value(symbol, rules)
        (((clause, _), (_, low, high)),) = rules.items()
        return self.number(clause.conclusions[0].formula, {}) if low == high else None

    def date(self, node, binding):
        return datetime.fromisoformat(binding[node.name] if isinstance(node, s.Variable) else self.case[node.name])

    def condition(self, node, binding):
        if not isinstance(node, s.Compare) or node.operators == ("!=",):
            return super().condition(node, binding)
        if isinstance(node.operands[0], s.Variable):
            return TRUE if self.date(node.operands[0], binding) <= self.date(node.operands[1], binding) else FALSE
        if len(node.operators) == 2:
            low, days, high = (self.number(part, binding)[0] for part in node.operands)
            return TRUE if low <= days <= high else FALSE
        return super().condition(node, binding)

    def number(self, node, binding):
        if isinstance(node, s.Number):
            return node.amount, node.amount
        if isinstance(node, s.Aggregate):
            return self.aggregate(node, binding)
        if isinstance(node, s.Call):
            is_span = node.function in ("days", "hours", "months", "years")
            parts = [self.date(x, binding) if is_span else self.number(x, binding)[0] for x in node.arguments]
            return (_FUNCTIONS[node.function](*parts),) * 2
        return super().number(node, binding)

    def aggregate(self, node, binding):
        own = self.model.formulas[node.ref.name].variables
        members = []
        for words in product(*(self.constants[self.model.domains[at]] for at in own.values())):
            inner = binding | dict(zip(own, words, strict=True))
            if (degree := self.condition(node.condition, inner)) != FALSE:
                number = self.number(node.formula, inner) if node.formula else (1, 1)
                assert degree != UNKNOWN and is_point(number)
                members.append((words, degree[0], number[0]))
        numbers = [number for _, _, number in sorted(members)]
        if node.function in ("count", "sum"):
            return (sum(degree * number for _, degree, number in members),) * 2
        if not numbers:
            return None
        value = {"min": min(numbers), "max": max(numbers), "mean": sum(numbers) / len(numbers), "latest": numbers[-1]}
        return (value[node.function],) * 2
