"""The meaning of a rulebase, worked out the slow and obvious way: every binding of every rule, over and over.

It shares the parser and checker with the engine, and nothing else. A degree is (certainty, low, high), and a number
is its interval, or None if that is unbounded. It covers what `generated` writes.
"""

import math
import operator
from functools import reduce
from itertools import product

import numpy as np

from hedgerow.language.syntax import tree as s

FALSE, TRUE, UNKNOWN = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0), (0.0, 0.0, 1.0)
CLOSE = 1e-12


def lanes(function, *degrees):
    return tuple(function(list(lane)) for lane in zip(*degrees, strict=True))


def negated(degree, skipping=False):
    value, low, high = degree
    return 1 - (value if skipping else high), 1 - high, 1 - low


def probsum(strengths):
    return reduce(lambda a, b: a + b - a * b, strengths, 0.0)


def _ratio(top, bottom, otherwise):
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), otherwise)


# These take numbers or arrays.
ANDS = {
    "min": np.minimum,
    "product": np.multiply,
    "bounded": lambda a, b: np.where(a + b > 1 + CLOSE, a + b - 1, np.minimum(a, b) * (np.maximum(a, b) == 1)),
    "einstein": lambda a, b: a * b / (2 - (a + b - a * b)),
    "hamacher": lambda a, b: _ratio(a * b, a + b - a * b, 0),
    "drastic": lambda a, b: np.minimum(a, b) * (np.maximum(a, b) >= 1 - CLOSE),
    "nilpotent": lambda a, b: np.minimum(a, b) * ((a + b > 1 + CLOSE) | (np.maximum(a, b) == 1)),
}
ORS = {
    "max": np.maximum,
    "probsum": lambda a, b: a + b - a * b,
    "bounded": lambda a, b: np.minimum(1, a + b),
    "einstein": lambda a, b: (a + b) / (1 + a * b),
    "hamacher": lambda a, b: np.where(np.maximum(a, b) == 1, 1, _ratio(a + b - 2 * a * b, 1 - a * b, 1)),
    "drastic": lambda a, b: np.where(np.minimum(a, b) == 0, np.maximum(a, b), 1),
    "nilpotent": lambda a, b: np.where(a + b < 1 - CLOSE, np.maximum(a, b), 1),
    "sum": np.add,
}
HEDGES = {
    "not": lambda x: 1 - x,
    "very": np.square,
    "somewhat": np.sqrt,
    "sharply": lambda x: np.where(x <= 0.5, 2 * x * x, 1 - 2 * (1 - x) ** 2),
}


def shape_at(kind, p, x):
    def line(xs, ys):
        return np.interp(x, *zip(*sorted(zip(xs, ys, strict=True), key=lambda point: point[0]), strict=True))

    def sigmoid(centre, slope):
        return 1 / (1 + np.exp(-slope * (x - centre)))

    def gaussian(centre, sd):
        return np.exp(-((x - centre) ** 2) / (2 * sd * sd))

    formulas = {
        "triangle": lambda: line(p, (0, 1, 0)),
        "trapezoid": lambda: line(p, (0, 1, 1, 0)),
        "ramp": lambda: line(p, (0, 1)),
        "points": lambda: line(p[::2], p[1::2]),
        "singleton": lambda: 1.0 * (abs(x - p[0]) <= CLOSE),
        "gaussian": lambda: gaussian(*p),
        "gaussian2": lambda: np.where(x < p[0], gaussian(*p[:2]), 1) * np.where(x > p[2], gaussian(*p[2:]), 1),
        "sigmoid": lambda: sigmoid(*p),
        "sigmoid_product": lambda: sigmoid(*p[:2]) * sigmoid(*p[2:]),
        "sigmoid_difference": lambda: abs(sigmoid(*p[:2]) - sigmoid(*p[2:])),
        "sigmoid_excess": lambda: np.maximum(0, sigmoid(*p[:2]) - sigmoid(*p[2:])),
        "bell": lambda: 1 / (1 + abs((x - p[0]) / p[1]) ** (2 * p[2])),
        "spike": lambda: np.exp(-10 * abs(x - p[0]) / p[1]),
        "concave": lambda: np.where(
            (x - p[1]) * (p[0] - p[1]) > 0, _ratio(abs(p[1] - p[0]), abs(2 * p[1] - p[0] - x), 1), 1
        ),
        "s": lambda: HEDGES["sharply"](line(p, (0, 1))),
        "z": lambda: HEDGES["sharply"](line(p, (1, 0))),
        "pi": lambda: HEDGES["sharply"](line(p, (0, 1, 1, 0))),
        "cosine": lambda: (1 + np.cos(2 * np.pi * (x - p[0]) / p[1])) / 2 * (abs(x - p[0]) < p[1] / 2),
        "arc": lambda: np.sqrt(1 - line(p, (1, 0)) ** 2),
        "semiellipse": lambda: np.sqrt(np.maximum(0, 1 - ((2 * x - p[0] - p[1]) / (p[1] - p[0])) ** 2)),
    }
    return formulas[kind]()


def defuzzified(parts, bounds, implication, accumulation, method, points):
    """The centroid or bisector on a grid. A part is a shape, the names of its hedges, and a level."""
    xs = bounds[0] + (np.arange(points) + 0.5) * (bounds[1] - bounds[0]) / points
    outline = np.zeros(points)
    for shape, hedges, level in parts:
        ys = reduce(lambda ys, hedge: HEDGES[hedge](ys), reversed(hedges), shape_at(*shape, xs))
        outline = ORS[accumulation](outline, ANDS[implication](level, ys))
    if method == "centroid":
        return float(xs @ outline / outline.sum())
    return float(xs[np.searchsorted(outline.cumsum(), outline.sum() / 2)])


def mycin(favour, against):
    if any(strength >= 1 - CLOSE for strength in favour) and any(strength >= 1 - CLOSE for strength in against):
        return 0.0
    a, b = probsum(favour), probsum(against)
    return (a - b) / (1 - min(a, b))


def is_point(interval):
    return interval is not None and interval[1] - interval[0] <= CLOSE


def variables(node):
    return sorted({part.name for part in s.walk(node) if isinstance(part, s.Variable)}) if node else []


class Reference:
    def __init__(self, book, case):
        self.model = model = book.model
        self.case, self.found = case, {}
        self.all = lambda degrees: float(reduce(ANDS[model.conjunction], degrees))
        self.any = lambda degrees: float(reduce(ORS[model.disjunction], degrees))
        self.constants = {domain: dict.fromkeys(domain.constants) for domain in model.domains.values()}
        for key in case:
            name, _, inside = key.partition("(")
            for index, word in enumerate(inside[:-1].split(", ") if inside else ()):
                self.constants[model.domains[name, index]][word] = None
        # Names are declared after those they depend on, but for the partner on a cycle.
        concluded = [name for name, symbol in model.symbols.items() if symbol.role in ("goal", "infer")]
        for name in sorted(concluded, key=lambda name: name not in ("known", "pair")):
            group = [other for other in concluded if other in (name, name + "_too")]
            while self.conclude(group) and len(group) > 1:
                pass

    def bindings(self, positions, fixed=()):
        free = {name: self.constants[self.model.domains[at]] for name, at in positions.items() if name not in fixed}
        return [{**dict(zip(free, words, strict=True)), **dict(fixed)} for words in product(*free.values())]

    def subjects(self, name):
        places = {index: (name, index) for index in range(self.model.symbols[name].arity)}
        return [tuple(binding.values()) for binding in self.bindings(places)]

    def word(self, node, binding):
        return binding[node.name] if isinstance(node, s.Variable) else node.text

    def words(self, ref, binding):
        return tuple(self.word(argument, binding) for argument in ref.arguments)

    def answer(self, ref, binding):
        key = f"{ref.name}({', '.join(self.words(ref, binding))})" if ref.arguments else ref.name
        return self.case.get(key, self.model.symbols[ref.name].default)

    def statement(self, ref, value, binding):
        symbol = self.model.symbols[ref.name]
        if symbol.kind == "number":
            if not is_point(number := self.number(ref, binding)):
                return UNKNOWN
            return (float(shape_at(*symbol.terms[value], number[0])),) * 3
        if value is not None and value not in symbol.values:
            return FALSE
        if symbol.role != "input":
            return tuple(max(0.0, x) for x in self.found.get((ref.name, self.words(ref, binding), value), FALSE))
        if (answer := self.answer(ref, binding)) is None:
            return UNKNOWN
        return (answer if value is None else answer.get(value, 0) if isinstance(answer, dict) else answer == value,) * 3

    def condition(self, node, binding):
        parts = [self.condition(x, binding) for x in node.operands] if type(node) in (s.Connective, s.AtLeast) else ()
        match node:
            case None:
                return TRUE
            case s.Ref():
                return self.statement(node, None, binding)
            case s.Is():
                degree = self.statement(node.subject, self.word(node.value, binding), binding)
                for hedge in reversed(node.hedges):
                    degree = tuple(float(HEDGES[hedge.text](x)) for x in degree)
                return negated(degree) if node.negated else degree
            case s.In():
                return lanes(max, *(self.statement(node.subject, value.text, binding) for value in node.values))
            case s.IsUnknown():
                degree = (1.0, 0.0, 1.0) if self.answer(node.subject, binding) is None else FALSE
                return negated(degree) if node.negated else degree
            case s.Not():
                return negated(self.condition(node.operand, binding))
            case s.Hedged():
                return tuple(map(math.sqrt, self.condition(node.operand, binding)))
            case s.AtLeast():
                return lanes(lambda lane: sorted(lane)[-int(node.count)], *parts)
            case s.Connective("xor"):
                a, b = parts
                return lanes(self.any, lanes(self.all, a, negated(b)), lanes(self.all, negated(a), b))
            case s.Connective():
                return lanes(self.all if node.operator == "and" else self.any, *parts)
            case s.Compare((s.Variable() as a, b)):
                return FALSE if self.word(a, binding) == self.word(b, binding) else TRUE
        return self.compare(self.number(node.operands[0], binding), node.operators[0], node.operands[1].value)

    def compare(self, interval, comparator, limit):
        if interval is None:
            return UNKNOWN
        low, high = (round(end, 9) for end in interval)
        holds = getattr(operator, {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}[comparator])
        outcomes = {holds(x, limit) for x in (low, high, min(high, max(low, limit)))}
        return UNKNOWN if len(outcomes) == 2 else TRUE if True in outcomes else FALSE

    def number(self, node, binding):
        if isinstance(node, s.Number):
            return node.value, node.value
        if isinstance(node, s.Ref):
            symbol, words = self.model.symbols[node.name], self.words(node, binding)
            if symbol.kind != "number":
                return self.condition(node, binding)[1:]
            if formula := self.model.formulas.get(node.name):
                return self.number(formula.expression, dict(zip(formula.parameters, words, strict=True)))
            if symbol.role != "input":
                return self.found[node.name, words, None]
            return symbol.range if (answer := self.answer(node, binding)) is None else (answer, answer)
        a, b = (self.number(part, binding) for part in s.parts(node))
        if a is None or b is None:
            return None
        if isinstance(node, s.Call):
            return (max(a[0], b[0]),) * 2 if is_point(a) and is_point(b) else None
        apply = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}[node.operators[0]]
        ends = [apply(x, y) for x in a for y in b]
        return min(ends), max(ends)

    def passed(self, clause, binding):
        return tuple(x * (x > self.model.threshold + CLOSE) for x in self.condition(clause.premise, binding))

    def matched(self, clause):
        """Each binding of a rule, with its premise after the threshold and after the earlier rules of its list."""
        home = next((rules for rules in self.model.lists if clause in rules.clauses), None)
        for binding in self.bindings({**(home.subjects if home else {}), **clause.variables}):
            degree = self.passed(clause, binding)
            for earlier in home.clauses[: home.clauses.index(clause)] if home else ():
                others = self.bindings(earlier.variables, {name: binding[name] for name in home.subjects})
                best = lanes(max, FALSE, *(self.passed(earlier, other) for other in others))
                degree = lanes(min, degree, negated(best, home.skipping_unknown))
            yield binding, degree

    def conclude(self, names):
        """Work out every statement of some names from what is found so far. Returns whether any changed."""
        rules = {
            (name, words, value): {}
            for name in names
            for words in self.subjects(name)
            for value in self.model.symbols[name].values or [None]
        }
        for clause in self.model.clauses:
            (conclusion,) = clause.conclusions
            for binding, degree in self.matched(clause) if conclusion.subject.name in names else ():
                is_choice = self.model.symbols[conclusion.subject.name].values
                value = self.word(conclusion.value, binding) if is_choice else None
                held = rules.get((conclusion.subject.name, self.words(conclusion.subject, binding), value), {})
                key = clause, tuple((name, binding[name]) for name in variables(conclusion.formula) if name in binding)
                held[key] = lanes(max, held.get(key, FALSE), tuple(x * conclusion.cf.value for x in degree))
        before = dict(self.found)
        for key, held in rules.items():
            symbol = self.model.symbols[key[0]]
            self.found[key] = self.value(symbol, held) if symbol.kind == "number" else self.certainty(symbol, held)
        return self.found != before

    def certainty(self, symbol, rules):
        sides = {"": [], "not": [], "never": [], "cycle": []}
        for (clause, _), strength in rules.items():
            cyclic = (clause, symbol.name, None) in self.model.cyclic
            sides["cycle" if cyclic else clause.conclusions[0].stance].append(strength)
        favour, against = ([lanes(max, FALSE, *sides[k])] if symbol.combine else sides[k] for k in ("", "not"))
        net = [mycin([x[i] for x in favour], [x[j] for x in against]) for i, j in ((0, 0), (1, 2), (2, 1))]
        return lanes(min, lanes(max, net, *sides["cycle"]), *map(negated, sides["never"]))

    def value(self, symbol, rules):
        if any(high - low > CLOSE for _, low, high in rules.values()):
            return None
        strengths = {key: strength for key, (strength, _, _) in rules.items() if strength > CLOSE}
        if symbol.terms and strengths:
            return (self.of_terms(symbol, [(x.conclusions[0].value.text, y) for (x, _), y in strengths.items()]),) * 2
        fired = [(self.number(x.conclusions[0].formula, dict(binding)), y) for (x, binding), y in strengths.items()]
        if not fired:
            default = 0.0 if symbol.default is None and symbol.combine == "sum" else symbol.default
            return None if default is None else (default, default)
        if not all(is_point(number) for number, _ in fired):
            return None
        values, total = [number[0] for number, _ in fired], sum(number[0] * strength for number, strength in fired)
        mean = total / sum(strength for _, strength in fired)
        return ({"sum": total, "mean": mean, "min": min(values), "max": max(values)}[symbol.combine],) * 2

    def of_terms(self, symbol, fired):
        """Singletons, or ramps by Tsukamoto's method."""
        weights = [(operator.itemgetter(0, -1)(symbol.terms[term].parameters), strength) for term, strength in fired]
        if symbol.accumulate or symbol.defuzzify != "tsukamoto":
            join, shapes = ORS[symbol.accumulate or "max"], {p for p, _ in weights}
            weights = [(p, float(reduce(join, [y for x, y in weights if x == p]))) for p in shapes]
        return sum(w * (p[0] + w * (p[-1] - p[0])) for p, w in weights) / sum(w for _, w in weights)

    def statements(self):
        """The text of every concluded statement, with its degree; for a number, with its value or None."""
        for (name, words, value), found in self.found.items():
            text = (f"{name}({', '.join(words)})" if words else name) + (f" is {value}" if value else "")
            yield text, (found and found[0]) if self.model.symbols[name].kind == "number" else found
