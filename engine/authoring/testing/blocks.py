"""Mistakes in `test` blocks. Loading a rulebase passes over them, since they cannot change a conclusion."""

from collections.abc import Sequence

from ...errors import Diagnostic, InputError, suggestion
from ...inference.cases.case import admit_constants, input_named
from ...inference.cases.lists import is_empty
from ...language.checking.expressions import Resolver
from ...language.checking.scope import Scope
from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.files import ParsedFile
from ...language.syntax.words import fold, name_text, value_text
from .expectations import OfCertainty, answer_of, key_of, says_yes


def _symbol(scope: Scope, subject: s.Ref) -> Symbol | None:
    for argument in subject.arguments:
        if isinstance(argument, s.Variable):
            scope.report(argument.at, "wrong-type", "a test is one case, so it has no variables", "name a constant")
            return None
    return Resolver(scope).symbol(subject)


def _check_given(scope: Scope, node: s.Given, seen: set[str]) -> None:
    symbol = scope.symbols.get(fold(node.subject.name))
    if symbol and symbol.role == "input" and symbol.arity and not node.subject.arguments and is_empty(answer_of(node)):
        return  # an empty list
    if (symbol := _symbol(scope, node.subject)) is None:
        return
    if symbol.role != "input":
        scope.report(node.at, "wrong-type", f"`{symbol.name}` is not an input", "move it to `expect`")
        return
    if fold(key := key_of(node.subject)) in seen:
        scope.report(node.at, "duplicate", f"`{key}` is given twice", "remove one")
    seen.add(fold(key))
    try:
        symbol.read(answer_of(node), key)
    except InputError as error:
        scope.report((node.value or node).at, "bad-answer", error.message, error.advice)


def form_fault(symbol: Symbol, node: s.Expectation) -> tuple[str, str] | None:
    """Why an expectation cannot be judged, with advice."""
    name, number = name_text(symbol.name), node.number
    if not symbol.type.is_condition and not (node.value or node.unknown or number):
        example = f"is {value_text(symbol.values[0])}" if symbol.values else "= 1.5"
        return f"`{symbol.name}` is a {symbol.kind}, so say what it should be", f"write, say, `{name} {example}`"
    if number is None:
        return None
    if node.negated or says_yes(symbol, node) is False:
        return "a denial has no certainty to compare", "compare the statement itself, as in `p < 0.5`"
    if symbol.type.is_quantity and not node.value and not isinstance(node, OfCertainty):
        fits = not number.percent or symbol.unit == "%"
        return None if fits else (f"`{symbol.name}` is a number, not a percentage", "remove the %")
    if abs(number.value) > (100 if number.percent else 1):
        return "a certainty is from -1 to 1", "write a fraction, or a percentage such as 70%"
    return None


def _check_expectation(scope: Scope, node: s.Expectation) -> None:
    if (symbol := _symbol(scope, node.subject)) is None:
        return
    if node.value and says_yes(symbol, node) is None:
        Resolver(scope).value(symbol, node.value)
    if fault := form_fault(symbol, node):
        scope.report(node.at, "wrong-type", *fault)


def _check_constants(scope: Scope, model: Model, test: s.Test) -> None:
    given = [node for node in test.given if node.subject.arguments]
    inputs = [input_named(model, key_of(node.subject)) for node in given]
    try:
        _, subjects = admit_constants(model, inputs)
    except InputError as error:
        culprits = (
            node for node, atom in zip(given, inputs, strict=True) if fold(str(atom)) == fold(error.input or "")
        )
        scope.report(next(culprits, test).at, "unknown-constant", error.message, error.advice)
        return
    for node in test.expectations:
        for index, word in enumerate(node.subject.arguments):
            domain = model.domains[scope.symbols[fold(node.subject.name)].name, index]
            known = [*domain.constants, *(constant for owner, constant in subjects if owner is domain)]
            if isinstance(word, s.Word) and fold(word.text) not in map(fold, known or [domain.unnamed]):
                message = f"this case has no {domain.noun} `{word.text}`"
                scope.report(word.at, "unknown-constant", message, suggestion(word.text, known, "there are"))


def check_blocks(files: Sequence[ParsedFile], scope: Scope, model: Model | None) -> list[Diagnostic]:
    """The mistakes in every test. Constants are checked only if the rules are sound enough to give a model."""
    start = len(scope.problems)
    for file in files:
        scope.source = file.source
        for test in (statement for statement in file.statements if isinstance(statement, s.Test)):
            before, seen = len(scope.problems), set[str]()
            for given in test.given:
                _check_given(scope, given, seen)
            for expectation in test.expectations:
                _check_expectation(scope, expectation)
            if model and len(scope.problems) == before:
                _check_constants(scope, model, test)
    return scope.problems[start:]
