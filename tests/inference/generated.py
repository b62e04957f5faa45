"""Random rulebases that use most of the language, and random cases for them. All of it is synthetic."""

import re
from itertools import product
from typing import NamedTuple

import hedgerow

CONSTANTS = ("a", "b", "c")
VARIABLES = ("?x", "?y", "?z")
DEGREES = (0.0, 0.0, 0.2, 0.5, 0.75, 1.0, 1.0)
DUALS = ("bounded", "einstein", "hamacher", "drastic", "nilpotent")
HEDGES = ("very ", "very ", "sharply ")
FACTORS = ("", "", " cf 0.3", " cf 0.5", " cf 0.8", " cf 95%")


class Name(NamedTuple):
    text: str
    arity: int
    kind: str = "yes/no"
    words: tuple = ()
    """A choice's values, or a number's terms."""


class Writer:
    """Each name is concluded from those before it, or from itself and a partner along a cycle."""

    def __init__(self, random, variables, asks_unknown):
        self.random, self.most_arguments, self.asks_unknown = random, 2 * variables, asks_unknown
        self.declarations, self.rules, self.count = [], [], 0
        self.inputs = [Name("p", 0), Name("q", 0), Name("kind", 0, "choice", CONSTANTS)]
        self.inputs.append(Name("size", 0, "number", ("low", "high", "mid", "one")))
        self.declarations += [
            "input p: yes/no",
            "input q: yes/no" + self.maybe(" default no"),
            "input kind: one of a, b, c",
            "input size: number 0..10  term low = ramp(6, 2)  term high = triangle(3, 8, 12)",
            "term mid = cosine(5, 6)  term one = singleton(1)  hedge sharply = contrast 2",
        ]
        self.names = list(self.inputs)
        if variables:
            self.add_subjects()
        self.settings = self.maybe("set threshold = 0.2\n")
        self.smooth = random.random() < 0.3
        if self.smooth:
            conjunction, disjunction = (random.choice([x, x, *DUALS]) for x in ("product", "probsum"))
            self.settings += f"set and = {conjunction}\nset or = {disjunction}\n"
        kinds = [self.yes_no] * 3 + [self.choice, self.decision_list, self.number, self.let, self.by_terms]
        for index in range(random.randint(3, 6)):
            random.choice(kinds + [self.cycle] * 2 * (not self.smooth))(f"n{index}")
        self.yes_no("last", "goal")

    def maybe(self, text):
        return text * (self.random.random() < 0.4)

    def add_subjects(self):
        self.inputs += [Name("link", 2), Name("colour", 1, "choice", ("red", "a")), Name("mass", 1, "number")]
        self.declarations += [
            "input link(?x, ?y): yes/no default no" + self.maybe(" open"),
            "input colour(?x): one of red, a" + self.maybe(" default red"),
            "input mass(?x): number 0..10",
        ]
        facts = [Name("known", 1), Name("pair", 2)]
        self.names = self.inputs + facts * 2
        for name in facts:
            for _ in range(self.random.randint(1, 2 * name.arity)):
                self.rules.append(f"fact {self.applied(name, CONSTANTS)}{self.random.choice(FACTORS)}")

    def applied(self, name, words=VARIABLES * 3 + CONSTANTS):
        return f"{name.text}({', '.join(self.random.choices(words, k=name.arity))})" if name.arity else name.text

    def atom(self, name):
        subject, random = self.applied(name), self.random
        if name.kind == "yes/no":
            return subject
        if name.kind == "choice" and random.random() < 0.2:
            return f"{subject} in ({', '.join(name.words[:2])})"
        if name.kind == "choice":
            return f"{subject} is {random.choice(name.words * 3 + VARIABLES[: self.most_arguments])}"
        if name.words and random.random() < 0.6:
            return f"{subject} is {self.maybe('not ')}{self.maybe(random.choice(HEDGES))}{random.choice(name.words)}"
        return f"{subject} {random.choice(['<', '<=', '>', '>=', '=', '!='])} {random.randint(0, 8)}"

    def condition(self, depth=2):
        random = self.random
        if not depth or random.random() < 0.3:
            if self.asks_unknown and random.random() < 0.05:
                return f"{self.applied(random.choice(self.inputs))} is {self.maybe('not ')}unknown"
            return self.atom(random.choice(self.names + self.names[-3:] * 3))
        forms = ["{} and {}"] * 4 + ["{} or {}"] * 3 + ["not {}", "{} and not {}", "{} xor {}", "somewhat ({})"]
        forms += ["at least 2 of ({}, {}, {})"] + ["{} and ?x != ?y"] * bool(self.most_arguments)
        form = random.choice(forms)
        return f"({form.format(*(self.condition(depth - 1) for _ in range(form.count('{}'))))})"

    def formula(self, words):
        numbers = [self.applied(name, words) for name in self.names if name.kind == "number"]
        form = self.random.choice(["{0}", "3", "{0} + {1}", "{0} * 2 - {1}", "max({0}, {1})", "{0} / 4 + 2 * p"])
        return form.format(*self.random.choices(numbers, k=2))

    def rule(self, conclusion, premise=None):
        """A variable that may stand only under `not`, or only in a comparison, is given a harmless use."""
        self.count += 1
        premise = premise or self.condition()
        if re.search("not|!= [?]", premise):
            loose = sorted(set(re.findall(r"\?\w", premise)) - set(re.findall(r"\?\w", conclusion)))
            premise = " and ".join([f"({premise})", *(f"(known({word}) or mass({word}) < 9)" for word in loose)])
        return f"rule {self.count}: if {premise} then {conclusion}"

    def declare(self, text, kind="yes/no", words=(), typed="", role=None):
        name = Name(text, self.random.randint(0, self.most_arguments), kind, words)
        patterns = VARIABLES[: name.arity]
        if name.arity and self.random.random() < 0.4:
            patterns = (self.random.choice(CONSTANTS + VARIABLES), *patterns[1:])
        role = role or self.random.choice(["goal", "infer", "infer"])
        arguments = f"({', '.join(patterns)})" if patterns else ""
        self.declarations.append(f"{role} {text}{arguments}{typed}")
        return name

    def evidence(self, name, value=""):
        stance = self.random.choice(["", "", "", "", "not ", "never "])
        return f"{stance}{self.applied(name)}{value}{self.random.choice(FACTORS)}"

    def yes_no(self, text, role=None):
        name = self.declare(text, typed=self.maybe(" combine max"), role=role)
        self.rules += [self.rule(self.evidence(name)) for _ in range(self.random.randint(1, 4))]
        self.names.append(name)

    def choice(self, text):
        name = self.declare(text, "choice", ("a", "b", "blue"), ": one of a, b, blue")
        values = name.words + VARIABLES[: self.most_arguments]
        self.rules += [self.rule(self.evidence(name, f" is {self.random.choice(values)}")) for _ in range(4)]
        self.names.append(name)

    def decision_list(self, text):
        name = self.declare(text, "choice", ("a", "b", "blue"), ": one of a, b, blue")
        subject = self.applied(name)
        heads = [f"{subject} is {self.random.choice(name.words)}{self.random.choice(FACTORS)}" for _ in range(4)]
        rules = [*map(self.rule, heads[:3]), self.maybe(f"otherwise {heads[3]}")]
        self.rules.append("\n".join(["first match" + self.maybe(" skipping unknown"), *rules, "end"]))
        self.names.append(name)

    def number(self, text):
        combine = self.random.choice(["mean", "sum", "min", "max"])
        name = self.declare(text, "number", typed=f": number combine {combine}{self.maybe(' default 1')}")
        heads = [f"{self.applied(name)} = {self.formula(VARIABLES)}{self.random.choice(FACTORS)}" for _ in range(2)]
        self.rules += map(self.rule, heads)
        self.names.append(name)

    def by_terms(self, text):
        options = self.maybe(f" accumulate {self.random.choice(['sum', 'probsum', 'bounded', 'einstein'])}")
        terms = self.random.choice(
            [
                "term few = singleton(1.3) term many = singleton(7.1) term lots = triangle(7.1, 7.1, 7.1)",
                "defuzzify tsukamoto term few = ramp(4.1, 0.3) term many = ramp(2.3, 9.1) term lots = ramp(5.7, 8.3)",
            ]
        )
        name = self.declare(text, "number", typed=f": number{options}{self.maybe(' default 1')} {terms}")
        for term in self.random.choices(["few", "many", "lots"], k=3):
            self.rules.append(self.rule(f"{self.applied(name)} is {term}{self.random.choice(FACTORS)}"))
        self.names.append(name)

    def let(self, text):
        name = Name(text, min(1, self.most_arguments), "number")
        self.declarations.append(f"let {self.applied(name, ['?x'])} = {self.formula(['?x', '?x', 'a'])}")
        self.names.append(name)

    def cycle(self, text):
        pair = [self.declare(text), self.declare(text + "_too")]

        def premise():
            form = self.random.choice(["{0}", "{0} and {2}", "{2} and {0}", "{0} and {1}", "({0} or {2}) and {3}"])
            return form.format(*map(self.atom, self.random.choices(pair, k=2)), self.condition(1), self.condition(0))

        for name in pair:
            for way in (None, premise, self.random.choice([None, premise])):
                self.rules.append(self.rule(self.applied(name) + self.random.choice(FACTORS), way and way()))
        self.names += pair

    def text(self, random=None):
        """With `random`, the rules are shuffled. A decision list moves as a whole."""
        rules = random.sample(self.rules, len(self.rules)) if random else self.rules
        return self.settings + "\n".join(self.declarations + rules)


def rulebase(random, variables=True, asks_unknown=True):
    """A writer whose text loads, and its rulebase."""
    while True:
        writer = Writer(random, variables, asks_unknown)
        try:
            return writer, hedgerow.loads(writer.text())
        except hedgerow.RuleError as error:
            assert {problem.code for problem in error.diagnostics} <= {"unsafe-variable"}, error


def keys(book):
    """Every input that a case can give, with its declaration. Where it may, the case brings the constant `d`."""
    found, domains = {}, book.model.domains
    growing = [domains[name, index] for name, symbol in book.inputs.items() if symbol.open for index in (0, 1)]
    for name, symbol in book.inputs.items():
        own = [domains[name, index] for index in range(symbol.arity)]
        for words in product(*[x.constants + ("d",) * (x in growing or not x.constants) for x in own]):
            found[f"{name}({', '.join(words)})" if words else name] = symbol
    return found


def answer(random, symbol, graded=True):
    if symbol.kind == "number":
        return random.choice([random.randint(0, 10), round(random.uniform(0, 10), 2)])
    if symbol.kind == "yes/no":
        return random.choice(DEGREES)
    if graded and random.random() < 0.3:
        return {value: random.choice(DEGREES) for value in symbol.values}
    return random.choice(symbol.values)


def case(random, book, unknown=0.2, left_out=0.0, graded=True):
    return {
        key: None if random.random() < unknown else answer(random, symbol, graded)
        for key, symbol in keys(book).items()
        if random.random() >= left_out or key == "link(d, d)"
    }
