"""Mistakes in `test` blocks. Loading a rulebase passes over them, since they cannot change a conclusion."""

from collections.abc import Iterable

from ...errors import Diagnostic, InputError, Source, nearest, suggestion
from ...inference.cases.reading import read_case
from ...language.checking.expressions import Resolver
from ...language.checking.scope import Scope
from ...language.model import Model, Position, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold, name_text, quote, value_text
from ...language.types.date import date_text, read_date
from .claims import check_claim
from .expectations import OfCertainty, answer_of, case_of, key_of, says_yes
from .sentences import wordings


def scope_of(model: Model) -> Scope:
    """The names of a rulebase that has loaded."""
    scope = Scope(model.sources[-1])
    scope.symbols = {fold(name): symbol for name, symbol in model.symbols.items()}
    scope.hedges, scope.spellings = dict(model.hedges), dict(model.spellings)
    scope.lets = {fold(name): formula.expression for name, formula in model.formulas.items()}
    return scope


def _symbol(scope: Scope, subject: s.Ref, takes_variables: bool = False) -> Symbol | None:
    for argument in () if takes_variables else subject.arguments:
        if isinstance(argument, s.Variable):
            advice = "name a constant, or write a `whenever` test"
            scope.report(argument.at, "wrong-type", "this test is one case, so it has no variables", advice)
            return None
    return Resolver(scope).symbol(subject)


def _check_given(scope: Scope, node: s.Given, seen: set[str]) -> None:
    symbol = scope.symbols.get(fold(node.subject.name))
    is_list = symbol and symbol.role == "input" and symbol.arity and not node.subject.arguments
    if (symbol := symbol if is_list else _symbol(scope, node.subject)) is None:
        return
    if symbol.role != "input":
        scope.report(node.at, "wrong-type", f"`{symbol.name}` is not an input", "move it to `expect`")
        return
    if fold(key := key_of(node.subject)) in seen:
        advice = f'give the whole list at once: {name_text(symbol.name)} = "…; …"' if is_list else "remove one"
        scope.report(node.at, "duplicate", f"`{key}` is given twice", advice)
    seen.add(fold(key))
    try:
        if not is_list:  # a list is read with the whole case
            symbol.read(answer_of(node), key)
    except InputError as error:
        scope.report((node.value or node).at, "bad-answer", error.message, error.advice)


def form_fault(symbol: Symbol, node: s.Expectation) -> tuple[str, str] | None:
    """Why an expectation cannot be judged, with advice."""
    name, number = name_text(symbol.name), node.number
    if node.applies:
        return None if symbol.when else (f"`{symbol.name}` has no `when`, so it always applies", "expect its value")
    if symbol.type.is_date and (number or not (node.value or node.unknown)):
        return f"`{symbol.name}` is a date, so say which", f"write, say, `{name} is 2017-04-06`"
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


def advice_fault(model: Model, sentence: s.Sentence) -> tuple[str, str] | None:
    """A sentence that no rule has would meet every `not advise`."""
    if any(wordings(model, sentence)):
        return None
    known = [other.text for other in model.advice.values()]
    meant = next((text for text in known if sentence.text in text), None) or nearest(sentence.text, known, 0.5)
    return "no rule gives this advice", f"did you mean {quote(meant)}?" if meant else "write a rule's whole sentence"


def _check_expectation(scope: Scope, model: Model | None, node: s.Expectation, takes_variables: bool) -> None:
    if node.advice:
        if model and (fault := advice_fault(model, node.advice)):
            scope.report(node.at, "unknown-value", *fault)
    elif symbol := _symbol(scope, node.subject, takes_variables):
        if node.value and symbol.type.is_date:
            try:
                read_date(node.value.text)
            except InputError as error:
                scope.report(node.value.at, "bad-value", error.message, error.advice)
        elif node.value and says_yes(symbol, node) is None:
            Resolver(scope).value(symbol, node.value)
        if fault := form_fault(symbol, node):
            scope.report(node.at, "wrong-type", *fault)


def _constants_in(model: Model, node: s.Expectation) -> list[tuple[s.Word, Position]]:
    if node.advice is None:
        symbol = model.find(node.subject.name)
        assert symbol
        words = enumerate(node.subject.arguments)
        return [(word, (symbol.name, index)) for index, word in words if isinstance(word, s.Word)]
    wording, *others = wordings(model, node.advice)
    filled = ((index, word) for index, word in enumerate(wording.constants) if isinstance(word, str) and not others)
    return [(s.Word(word, at=node.at), (wording.name, index)) for index, word in filled]


def _check_case(scope: Scope, model: Model, test: s.Test) -> None:
    try:
        case = read_case(model, case_of(test))
    except InputError as error:
        at_fault = fold(error.input or "")
        culprits = [node for node in test.given if fold(key_of(node.subject)) == at_fault]
        culprits += [node for node in test.given if fold(node.subject.name) == at_fault.partition("(")[0]]
        code = "unknown-constant" if error.code in ("unknown-constant", "slip") else "bad-answer"
        scope.report(next(iter(culprits), test).at, code, error.message, error.advice)
        return
    for word, position in (pair for node in test.expectations for pair in _constants_in(model, node)):
        known = case.members(domain := model.domains[position])
        try:
            spelt = date_text(read_date(word.text)) if domain.dates and word.text != domain.unnamed else word.text
        except InputError:
            spelt = word.text
        if fold(spelt) not in map(fold, known or [domain.unnamed]):
            message = f"this case has no {domain.noun} `{word.text}`"
            scope.report(word.at, "unknown-constant", message, suggestion(word.text, known, "there are"))


def check_blocks(tests: Iterable[tuple[Source, s.Test]], scope: Scope, model: Model | None) -> list[Diagnostic]:
    """The mistakes in some tests. Lists, constants and advice are checked only if the rules give a model."""
    start = len(scope.problems)
    for source, test in tests:
        scope.source = source
        before, seen = len(scope.problems), set[str]()
        for given in test.given:
            _check_given(scope, given, seen)
        for expectation in test.expectations:
            _check_expectation(scope, model, expectation, takes_variables=test.whenever is not None)
        is_sound = len(scope.problems) == before
        if test.whenever:
            check_claim(scope, model if is_sound else None, test)
        elif model and is_sound:
            _check_case(scope, model, test)
    return scope.problems[start:]
