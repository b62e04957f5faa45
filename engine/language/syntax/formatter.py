"""Syntax trees back to text, in the one canonical style. Parsing the text gives the same tree."""

import re
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import assert_never

from ..types import TYPES
from . import tree as s
from .words import name_text, number_text, quote, value_text

WIDTH = 100
_LESS = re.compile(r"less[ (]", re.IGNORECASE)
_DAY = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])-[0-3][0-9]([T ][0-9]{2}:[0-9]{2}(:[0-9]{2})?)?")
_PHRASES = ("sort of", "more or less")
_OR, _XOR, _AND, _NOT, _TEST, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10)
_LEVELS = {"or": _OR, "xor": _XOR, "and": _AND, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_UNBOUND: Mapping[str, str] = MappingProxyType({})
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?")
"""A series' date, to which a variable can be bound. It needs no quotes."""


def _level(node: s.Expression) -> int:
    match node:
        case s.Connective():
            return _LEVELS[node.operator]
        case s.Arithmetic():
            return _LEVELS[node.operators[0]]
        case s.Not():
            return _NOT
        case s.Negative():
            return _SIGN
        case s.Number():
            return _SIGN if node.value < 0 else _ATOM
        case s.Ref() | s.Call() | s.Aggregate() | s.Date() | s.Word() | s.Variable():
            return _ATOM
        case s.Hedged() | s.Is() | s.IsUnknown() | s.In() | s.Compare() | s.AtLeast():
            return _TEST
        case _:
            assert_never(node)


def _hedge_text(hedge: str) -> str:
    return hedge if hedge in _PHRASES else name_text(hedge)


def _argument_text(node: s.Expression, binding: Mapping[str, str] = _UNBOUND) -> str:
    """A constant keeps its quotes, since in a test they confirm a new name."""
    return quote(node.text) if isinstance(node, s.Word) and node.quoted else format_expression(node, binding)


def format_expression(node: s.Expression, binding: Mapping[str, str] = _UNBOUND, tightness: int = _OR) -> str:
    """A condition or formula on one line, with bound variables replaced by their constants."""

    def inner(part: s.Expression, tightness: int = _OR) -> str:
        return format_expression(part, binding, tightness)

    def listed(parts: Iterable[s.Expression]) -> str:
        return f"({', '.join(map(inner, parts))})"

    def chain(operands: Sequence[s.Expression], operators: Sequence[str], first: int, rest: int) -> str:
        links = (f" {operator} {inner(part, rest)}" for operator, part in zip(operators, operands[1:], strict=True))
        return inner(operands[0], first) + "".join(links)

    level = _level(node)
    match node:
        case s.Number():
            text = number_text(node.value) + ("%" if node.percent else "")
        case s.Date():
            text = node.text
        case s.Word():
            text = value_text(node.text)
        case s.Variable() if node.name in binding and (node.type or _DATE.fullmatch(binding[node.name])):
            text = binding[node.name]
        case s.Variable():
            text = value_text(binding[node.name]) if node.name in binding else f"?{node.name}"
        case s.Ref():
            words = [_argument_text(argument, binding) for argument in node.arguments]
            text = name_text(node.name) + (f"({', '.join(words)})" if words else "")
        case s.Call():
            text = node.function + listed(node.arguments)
        case s.Aggregate():
            text = f"{name_text(node.function)}({' if '.join(map(inner, s.parts(node)))})"
        case s.Hedged():
            bare = isinstance(node.operand, s.Ref | s.Hedged)
            text = f"{_hedge_text(node.hedge)} {inner(node.operand) if bare else listed([node.operand])}"
        case s.Is():
            text = f"{inner(node.subject)} is {format_description(node, binding)}"
        case s.IsUnknown():
            text = f"{inner(node.subject)} {'is not' if node.negated else 'is'} unknown"
        case s.In():
            text = f"{inner(node.subject)} in {listed(node.values)}"
        case s.AtLeast():
            text = f"at least {number_text(node.count)} of {listed(node.operands)}"
        case s.Not():
            text = f"not {inner(node.operand, _TEST if isinstance(node.operand, s.Hedged) else _SUM)}"
        case s.Negative():
            text = f"-{inner(node.operand, _POWER)}"
        case s.Connective():
            text = f" {node.operator} ".join(_operand_text(node, part, binding) for part in node.operands)
        case s.Compare():
            text = chain(node.operands, node.operators, _SUM, _SUM)
        case s.Arithmetic():
            text = chain(node.operands, node.operators, level + 1, _SIGN if level == _POWER else level + 1)
        case _:
            assert_never(node)
    return f"({text})" if level < tightness else text


def _operand_text(node: s.Connective, part: s.Expression, binding: Mapping[str, str] = _UNBOUND) -> str:
    """Mixed connectives always get parentheses, so that no reader has to know which binds tighter."""
    text = format_expression(part, binding, _NOT)
    # Bare, a name `more` and a hedge `less` on either side of `or` would read as the hedge `more or less`.
    return f"({text})" if node.operator == "or" and _LESS.match(text) else text


def format_sentence(sentence: s.Sentence) -> str:
    return f"{'advise urgent' if sentence.urgent else 'advise'} {quote(sentence.text)}"


def format_description(node: s.Is | s.Conclusion, binding: Mapping[str, str] = _UNBOUND) -> str:
    """What follows `is`."""
    value = format_expression(node.value, binding) if node.value else ""
    hedges = "".join(f"{_hedge_text(hedge.text)} " for hedge in node.hedges) if node.hedges else ""
    return f"not {hedges}{value}" if node.negated else hedges + value


def format_conclusion(conclusion: s.Conclusion, binding: Mapping[str, str] = _UNBOUND) -> str:
    sentence = conclusion.sentence
    words = [
        conclusion.stance,
        format_sentence(sentence) if sentence else format_expression(conclusion.subject, binding),
    ]
    if conclusion.value:
        words += ["is", format_description(conclusion, binding)]
    if conclusion.formula:
        words += ["=", format_expression(conclusion.formula, binding, _SUM)]
    if conclusion.cf:
        words += ["cf", format_expression(conclusion.cf)]
    return " ".join(words).lstrip()


def _fill(pieces: Iterable[str], indent: str, hanging: str) -> list[str]:
    """Pieces joined by spaces, going on to a new line when one would pass the width."""
    lines: list[str] = []
    for piece in pieces:
        if lines and len(lines[-1]) + 1 + len(piece) <= WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append((hanging if lines else indent) + piece)
    return lines


def _clause(keyword: str, joiner: str, pieces: Sequence[str], indent: str) -> list[str]:
    """One line if it fits, else one piece to a line."""
    line = f"{indent}{keyword} {f' {joiner} '.join(pieces)}"
    if len(line) <= WIDTH:
        return [line]
    return [f"{indent}{keyword} {pieces[0]}", *(f"{indent}  {joiner} {piece}" for piece in pieces[1:])]


def _commas(texts: Sequence[str]) -> list[str]:
    return [f"{text}," for text in texts[:-1]] + list(texts[-1:])


def _rule_lines(rule: s.Rule, indent: str, bare_keyword: str) -> list[str]:
    conclusions = [format_conclusion(conclusion) for conclusion in rule.conclusions]
    because = [] if rule.because is None else [f"{indent}  because {quote(rule.because)}"]
    if rule.name is None or rule.premise is None:
        return _clause(bare_keyword, "and", conclusions, indent) + because
    premise = rule.premise
    if isinstance(premise, s.Connective):
        joiner, conditions = str(premise.operator), [_operand_text(premise, part) for part in premise.operands]
    else:
        joiner, conditions = "", [format_expression(premise)]
    heading = f"{indent}rule {value_text(rule.name.text)}:"
    line = f"{heading} if {f' {joiner} '.join(conditions)} then {' and '.join(conclusions)}"
    if len(line) <= WIDTH and not because:
        return [line]
    body = _clause("if", joiner, conditions, indent + "  ") + _clause("then", "and", conclusions, indent + "  ")
    return [heading, *body, *because]


def _head_text(subject: s.Ref) -> str:
    words = [
        format_expression(word)
        + (f": {TYPES[word.type].keyword}" if isinstance(word, s.Variable) and word.type else "")
        for word in subject.arguments
    ]
    return name_text(subject.name) + (f"({', '.join(words)})" if words else "")


def _option_text(option: s.Option) -> str:
    value = option.value
    text = "" if value is None else quote(value) if isinstance(value, str) else _written(value)
    others = (f" also {quote(other.unit)} {other.operator} {number_text(other.factor)}" for other in option.others)
    return f"{option.name} {text}".rstrip() + "".join(others)


def _type_pieces(node: s.Type) -> list[str]:
    spellings = {value.text: value_text(value.text) for value in node.values}
    for alias, value in node.aliases:
        spellings[value.text] += f" also {quote(alias.text)}"
    keyword = f"{TYPES[node.kind].keyword} {'..'.join(map(number_text, node.range or ()))}".rstrip()
    return [keyword, *_commas([spellings[value.text] for value in node.values])]


def _with_formula(lines: list[str], formula: s.Expression) -> list[str]:
    """A sum that is too long for one line, such as a score, has one part to a line."""
    *above, heading = lines
    text = format_expression(formula)
    if len(line := f"{heading} = {text}") <= WIDTH:
        return [*above, line]
    if not isinstance(formula, s.Arithmetic) or _level(formula) != _SUM:
        return [*lines, f"  = {text}"] if len(text) + len("  = ") <= WIDTH else [*above, line]
    first, *rest = (format_expression(part, tightness=_PRODUCT) for part in formula.operands)
    signed = (f"  {sign} {part}" for sign, part in zip(formula.operators, rest, strict=True))
    return [*above, f"{heading} = {first}", *signed]


def _declaration_lines(node: s.Declaration) -> list[str]:
    heading = f"{node.role} {_head_text(node.subject)}{':' if node.type else ''}"
    lines = _fill(
        [heading, *(_type_pieces(node.type) if node.type else ()), *map(_option_text, node.options)], "", "  "
    )
    if node.formula:
        lines = _with_formula(lines, node.formula)
    if node.when:
        lines[-1:] = _fill([lines[-1], f"when {format_expression(node.when)}"], "", "  ")
    return lines


def _term_lines(node: s.Term) -> list[str]:
    """A long list of points goes on to further lines, with each x beside its y."""
    numbers = list(map(number_text, node.parameters))
    pieces = _commas([", ".join(numbers[index : index + 2]) for index in range(0, len(numbers), 2)])
    pieces[0] = f"term {name_text(node.name.text)} = {name_text(node.shape.text.lower())}({pieces[0]}"
    pieces[-1] += ")"
    return _fill(pieces, "  ", "    ")


def _let_lines(node: s.Let) -> list[str]:
    pieces = [f"let {_head_text(node.subject)}", *map(_option_text, node.options)]
    return _with_formula(_fill(pieces, "", "  "), node.formula)


def digits_of(number: s.Number) -> str:
    """As written, for where that matters: a test's `0.70` says more than `0.7`, and `007` may be a choice's value."""
    return number.written if number.written and float(number.written) == number.value else number_text(number.value)


def literal_text(value: s.Number | s.Word) -> str:
    """A default or a test's answer, as the text that a person would type."""
    if isinstance(value, s.Word):
        return value.text
    return f"{digits_of(value)}%" if value.percent else digits_of(value)


def _written(value: s.Number | s.Word) -> str:
    """Where a number may stand too, a word that spells one keeps its quotes."""
    if isinstance(value, s.Number):
        return literal_text(value).removeprefix("+")
    if _DAY.fullmatch(value.text):
        return value.text
    text = format_expression(value)
    return quote(text) if text[0] in "-0123456789" else text


def _tested(subject: s.Ref) -> str:
    """In a test, the date of a series needs no quotes."""
    words = [
        x.text if isinstance(x, s.Word) and _DAY.fullmatch(x.text) else _argument_text(x) for x in subject.arguments
    ]
    return name_text(subject.name) + (f"({', '.join(words)})" if words else "")


def format_expectation(node: s.Expectation) -> str:
    if node.advice:
        return f"not {format_sentence(node.advice)}" if node.negated else format_sentence(node.advice)
    words = [_tested(node.subject)]
    if node.applies:
        words.append("does not apply" if node.negated else "applies")
    if node.value or node.unknown:
        words += ["is not" if node.negated else "is", format_expression(node.value) if node.value else "unknown"]
    if node.operator and node.number:
        words += [node.operator, _written(node.number)]
    return " ".join(words)


def format_given(node: s.Given) -> str:
    subject = _tested(node.subject)
    return f"{subject} = {'unknown' if node.value is None else _written(node.value)}"


def _test_lines(node: s.Test) -> list[str]:
    given = list(map(format_given, node.given))
    lines = [f"test {quote(node.title)}:"]
    if isinstance(node.whenever, s.Connective):
        conditions = [_operand_text(node.whenever, part) for part in node.whenever.operands]
        lines += _clause("whenever", node.whenever.operator, conditions, "  ")
    elif node.whenever:
        lines.append(f"  whenever {format_expression(node.whenever)}")
    for keyword, pieces in (("given", given), ("expect", list(map(format_expectation, node.expectations)))):
        if pieces:
            lines += _fill(_commas([f"{keyword} {pieces[0]}", *pieces[1:]]), "  ", "    ")
    return lines


def format_statement(node: s.Statement, in_list: bool = False) -> str:
    """One statement, on as many lines as it needs. With `in_list`, a rule as it stands in a decision list."""
    match node:
        case s.Rule():
            lines = _rule_lines(node, "  ", "otherwise") if in_list else _rule_lines(node, "", "fact")
        case s.FactTable():
            lines = [f"fact {format_expression(node.subject)} from {quote(node.path)}"]
            lines += [] if node.because is None else [f"  because {quote(node.because)}"]
        case s.FirstMatch():
            heading = "first match skipping unknown" if node.skipping_unknown else "first match"
            lines = [heading, *(format_statement(rule, in_list=True) for rule in node.rules), "end"]
        case s.Declaration():
            lines = _declaration_lines(node)
        case s.Term():
            lines = _term_lines(node)
        case s.Let():
            lines = _let_lines(node)
        case s.Test():
            lines = _test_lines(node)
        case s.Title():
            lines = [f"title {quote(node.text)}"]
        case s.Include():
            lines = [f"include {quote(node.path)}"]
        case s.Hedge():
            lines = [f"hedge {name_text(node.name.text)} = {node.kind} {number_text(node.power)}"]
        case s.Setting():
            name = node.name.text.lower()
            lines = [f"set {name if name in ('and', 'or') else name_text(name)} = {_written(node.value)}"]
        case s.Broken():
            raise ValueError("a statement with a syntax error cannot be formatted")
        case _:
            assert_never(node)
    return "\n".join(lines)


def format_file(sections: Iterable[Iterable[s.Statement | str]]) -> str:
    """A rule file with a blank line between sections. A str among the statements is written as a comment."""
    items: list[s.Statement | str | None] = []
    for section in filter(None, map(list, sections)):
        items += [None, *section]
    lines: list[str] = []
    indent = ""  # a comment is indented like the statement below it
    for item in reversed(items[1:]):
        if isinstance(item, str):
            lines += [f"{indent}# {line}".rstrip() for line in reversed(item.splitlines() or [""])]
        elif item is None:
            lines.append("")
        else:
            lines.append(format_statement(item))
            indent = "  " if isinstance(item, s.Term) else ""
    return "\n".join(reversed(lines)) + "\n"
