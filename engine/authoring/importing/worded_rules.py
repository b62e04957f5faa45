"""Rules that are written in words, as in FCL and FLL."""

import re
from collections.abc import Container, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from lark import Token

from ...calculus.degrees import HEDGES, NOT, Hedge
from ...calculus.shapes import Shape, height
from ...language.syntax import tree as s
from . import terms, tools
from .parsing import position
from .scope import DEEPEST, Scope
from .system import Conclusion, Join, Negation, Output, Premise, Proposition, Rule, Term, Variable

FUZZYLITE_HEDGES = {"not": NOT, "very": HEDGES["very"], "somewhat": HEDGES["somewhat"]}
FUZZYLITE_HEDGES |= {"extremely": Hedge("contrast", 2.0), "seldom": Hedge("contrast", 0.5)}


class RuleReader:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.system, self.tool = scope, scope.system, scope.tool
        self.threshold: tuple[str, float] | None = None
        """That of the rule block that is being read."""
        self._propositions: dict[tuple[str, ...], Premise] = {}
        self._shared: dict[tuple[Output, str], str] = {}
        self._read: set[Term] = set()
        """The terms of outputs that a premise has read so far."""

    def _statement(self, name: Token, words: Sequence[Token]) -> tuple[Variable, Term | None, tuple[Hedge, ...]] | None:
        """The meaning of `name is words`. `any` has no term."""
        if (variable := self.scope.variables.get(name)) is None:
            self.scope.report_unknown(name, "there is no variable", self.scope.variables)
            return None
        term = self.scope.terms[variable].get(words[-1])
        if term is None and words[-1].lower() != "any":
            self.scope.report_unknown(words[-1], f"`{name}` has no term", self.scope.terms[variable])
            return None
        if odd := next((word for word in words[:-1] if word.lower() not in FUZZYLITE_HEDGES), None):
            self.system.damaged(position(odd), f"there is no hedge `{odd}`", "is an `and` or an `or` missing?")
            return None
        return variable, term, tuple(FUZZYLITE_HEDGES[word.lower()] for word in words[:-1])

    def _proposition(self, name: Token, *words: Token) -> Premise:
        if (found := self._statement(name, words)) is None:
            return False
        variable, term, hedges = found
        if not variable.is_enabled:
            return False
        if term is None:
            return hedges.count(NOT) % 2 == 0
        if isinstance(variable, Output) and self.tool == "jfuzzylogic":
            return self._about_default(variable, term, hedges, position(name))
        if isinstance(variable, Output):
            self._read.add(term)
        return Proposition(variable, term, hedges)

    def _about_default(self, output: Output, term: Term, hedges: tuple[Hedge, ...], at: int) -> Premise:
        """jFuzzyLogic sets each output to its default, if it has one, and runs every rule before it defuzzifies."""
        reading = f"jFuzzyLogic reads `{output.name}` before it is worked out"
        if output.default is None or not isinstance(term.meaning, Shape):
            advice = "to read its rules' strength, import with `--tool fuzzylite`"
            self.system.refuse(at, f"{reading}, so this can be its previous value", advice)
            return False
        self.system.notes.append(
            f"{reading}, so a premise about it has the degree of its default, whatever the case. "
            "To read its rules' strength instead, import with `--tool fuzzylite`."
        )
        degree = s.Number(height(terms.leaning(term.meaning, True), output.default))
        return Proposition(Variable(f"default_{output.name}"), Term(term.name, degree), hedges)

    def _premise(self, node: Any, connectives: Mapping[str, str | None], depth: int = 0) -> Premise:
        if isinstance(node, Token):
            if (node,) not in self._propositions:
                name, _, term = (Token("NAME", x[0], position(node) + x.start()) for x in re.finditer(r"\w+", node))
                self._propositions[node,] = self._proposition(name, term)
            return self._propositions[node,]
        if node.data == "proposition":
            if (key := tuple(node.children)) not in self._propositions:
                self._propositions[key] = self._proposition(*key)
            return self._propositions[key]
        if depth > DEEPEST:
            self.system.refuse(position(node), f"this premise nests deeper than the limit of {DEEPEST}")
            return False
        if node.data == "negation":
            return Negation(self._premise(node.children[1], connectives, depth + 1))
        parts = [self._premise(part, connectives, depth + 1) for part in node.children[::2]]
        operators: list[Any] = [token.type.lower() for token in node.children[1::2]]

        def join(operator: Literal["and", "or"], operands: Sequence[Premise]) -> Premise:
            if len(operands) == 1:
                return operands[0]
            if (connective := connectives[operator]) is None:
                self.system.damaged(position(node), f"this rule has an `{operator}`, and its block does not say which")
            return Join(operator, connective or "", tuple(operands))

        if len(set(operators)) == 1:
            return join(operators[0], parts)
        if self.tool == "jfuzzylogic":
            self.system.notes.append("`and` and `or` are taken from left to right, as in jFuzzyLogic.")
            runs = [(word, len([*run])) for word, run in groupby(operators)]
            if len(runs) > DEEPEST:
                self.system.refuse(position(node), f"this premise nests deeper than the limit of {DEEPEST}")
            for operator, count in runs:
                parts[: count + 1] = [join(operator, parts[: count + 1])]
            return parts[0]
        alternatives = [[parts[0]]]
        for operator, part in zip(operators, parts[1:], strict=True):
            alternatives += [[]] if operator == "or" else []
            alternatives[-1].append(part)
        return join("or", [join("and", own) for own in alternatives])

    def hedged_strength(self, plain: Conclusion, hedges: tuple[Hedge, ...], earlier: list[Conclusion]) -> Conclusion:
        """In fuzzylite a conclusion's hedges change the rule's strength, for the conclusions after it too."""
        if not (hedges := hedges + (earlier[-1].strength_hedges if earlier else ())):
            return plain
        self.system.notes.append(
            "As in fuzzylite, a conclusion's hedge acts on its rule's strength, for the later conclusions too. "
            "So it stands on the premise here."
        )
        return plain._replace(strength_hedges=hedges, is_capped=False)

    def rule(self, name: str, node: Any, connectives: Mapping[str, str | None], implication: str | None) -> Rule:
        """A weight on the last conclusion alone is the whole rule's."""
        at, premise = position(node), self._premise(node.children[0], connectives)
        written, conclusions = [part.children for part in node.children[1::2]], list[Conclusion]()
        shared = None if any(parts[-1] for parts in written[:-1]) else written[-1][-1]
        for subject, *words, weight in written:
            if (found := self._statement(subject, words)) is None:
                continue
            output, term, hedges = found
            if not isinstance(output, Output) or term is None:
                self.system.damaged(position(subject), "a rule concludes a term of an output, and this is not one")
                continue
            if not output.is_enabled:
                continue
            if term in self._read:
                message = f"`{subject} is {words[-1]}` is concluded here, after a rule has read it"
                self.system.refuse(position(subject), message, "put the rules that conclude it first")
            is_clipped = implication == "min" and (tools.has_area(output) or self.tool == "jfuzzylogic")
            plain = Conclusion(
                output, term, float(weight or shared or 1), is_capped=is_clipped, threshold=self.threshold
            )
            if self.tool == "fuzzylite":
                conclusions.append(self.hedged_strength(plain, hedges, conclusions))
            elif hedges and not tools.has_area(output):
                self.system.refuse(position(words[0]), "a singleton or formula is hedged or negated")
            else:
                conclusions.append(plain._replace(hedges=hedges) if hedges else plain)
        self.system.add_rule(rule := Rule(name, premise, tuple(conclusions), at))
        return rule

    def share(
        self,
        rules: Sequence[Rule],
        option: Literal["implication", "accumulation"],
        word: str | None,
        at: int,
        but: Container[Output] = (),
    ) -> None:
        """Give an option of a rule block to the outputs that its rules conclude."""
        for output in {conclusion.output: None for rule in rules for conclusion in rule.conclusions}:
            if output in but or (option == "implication" and not tools.has_area(output)):
                continue
            if word is None:
                self.system.damaged(at, f"this block concludes `{output.name}`, and has no {option}")
            elif (earlier := self._shared.setdefault((output, option), word)) != word:
                message = f"the {option} for `{output.name}` is {word} in this block and {earlier} in another"
                self.system.refuse(at, message, "an output has one, for all its rules")
            else:
                setattr(output, option, word)
