"""What is declared and then not used, and what is asked for and never supplied."""

from collections.abc import Iterator
from typing import assert_never

from ...calculus.shapes import only_place
from ...errors import suggestion
from ...language.syntax import tree as s
from ...language.syntax.files import ParsedFile
from ...language.syntax.formatter import format_expression
from ...phrases import listed
from .. import spans as sp
from .findings import Finding, about
from .survey import UsageSurvey

_MOST_SUGGESTIONS = 50


def _could_be(pattern: tuple[s.Argument, ...], ref: s.Ref) -> bool:
    pairs = zip(pattern, ref.arguments, strict=True)
    return all(a == b for a, b in pairs if isinstance(a, s.Word) and isinstance(b, s.Word))


def ruleless(survey: UsageSurvey) -> Iterator[Finding]:
    for name, symbol in survey.model.symbols.items():
        pairs = survey.concluding.get(name, ())
        for pattern in symbol.patterns if symbol.role in ("goal", "infer") else ():
            if not any(_could_be(pattern, conclusion.subject) for _, conclusion in pairs):
                message = f"no rule concludes `{format_expression(s.Ref(name, pattern)) if pattern else name}`"
                yield about(symbol, "no-rule", message, "write one, or make this an `input`")


def unused_names(survey: UsageSurvey) -> Iterator[Finding]:
    symbols = {name: symbol for name, symbol in survey.model.symbols.items() if not symbol.is_implied}
    has_goals = survey.model.advice or any(symbol.role == "goal" for symbol in symbols.values())
    unused = [symbol for name, symbol in symbols.items() if symbol.role != "goal" and name not in survey.read]
    for count, symbol in enumerate(unused):
        if symbol.role == "input":
            yield about(symbol, "unused-input", f"no rule or formula reads `{symbol.name}`", "use it, or remove it")
        elif has_goals and (symbol.role == "let" or symbol.name in survey.concluding):
            # Concluding a name declares it, so this is how a slip in a conclusion shows.
            others = (name for name, other in symbols.items() if other.role != "input" and other is not symbol)
            slip = symbol.role != "let" and count < _MOST_SUGGESTIONS and suggestion(symbol.name, others)
            advice = slip or ("use it, or remove it" if symbol.role == "let" else "use it, or declare it as a `goal`")
            yield about(symbol, "unused-step", f"`{symbol.name}` is worked out, but nothing uses it", advice)


def unused_terms(survey: UsageSurvey, file: ParsedFile) -> Iterator[Finding]:
    owner = ""
    for statement in file.statements:
        match statement:
            case s.Declaration() | s.Let():
                owner = symbol.name if (symbol := survey.model.find(statement.subject.name)) else owner
            case s.Term(name):
                # The terms of a name that is itself unused would only repeat that.
                if (owner in survey.read or owner in survey.concluding) and (owner, name.text) not in survey.terms:
                    message = f"no rule uses the term `{name.text}` of `{owner}`"
                    yield Finding(file.source, name.at, "unused-term", message, "use it, or remove it")
            case s.Rule() | s.FirstMatch() | s.FactTable():
                pass
            case s.Title() | s.Include() | s.Hedge() | s.Setting() | s.Test() | s.Broken():
                pass
            case _:
                assert_never(statement)


def uncovered_ranges(survey: UsageSurvey) -> Iterator[Finding]:
    """A lone term is not meant to cover its range. With no declared range, only the stretches between terms count."""
    for symbol in survey.model.symbols.values():
        if len(symbol.terms) < 2 or symbol.defuzzify == "tsukamoto":
            continue
        if all(only_place(shape) is not None for shape in symbol.terms.values()):  # they are numbers, and cover nothing
            continue
        covered = sp.gather(span for shape in symbol.terms.values() for span in sp.above(shape, sp.FAINT))
        bounds = symbol.range or (covered and (covered[0][0], covered[-1][1]))
        bare = [span for span in sp.meet((bounds,), sp.outside(covered)) if not sp.is_narrow(span)] if bounds else []
        bare = [span for span in bare if not symbol.type.is_whole or sp.whole((span,))]
        if bare:
            stretches = listed([f"from {sp.span_text(span)}" for span in bare])
            message = f"no term of `{symbol.name}` covers the values {stretches}"
            yield about(symbol, "uncovered-range", message, "widen a term, or add one")
