"""Syntax colouring of rule files, for Pygments."""

from typing import Any, ClassVar

from pygments.lexer import RegexLexer, bygroups
from pygments.token import Comment, Keyword, Literal, Name, Number, Operator, Punctuation, String, Text, Whitespace

from ...calculus.aggregates import AGGREGATES
from ...calculus.degrees import HEDGES
from ...calculus.quantities import FUNCTIONS
from ...calculus.shapes import SHAPES
from ...language.syntax.words import BACKTICKED, RESERVED, STATEMENT_WORDS, STRING
from ...language.types import TYPES
from ...language.types.yes_no import YesNo

OPTIONS = (
    *("ask", "label", "help", "unit", "also", "cost", "default", "optional", "always", "open"),
    *("combine", "exclusive", "provisional", "implication", "accumulate", "defuzzify"),
)
PHRASES = (
    *("first match", "skipping unknown", "at least", "when", "advise", "urgent", "from"),
    *("given", "whenever", "expect", "applies", "does not apply"),
)
TYPE_KEYWORDS = tuple(type_.keyword for type_ in TYPES.values())
_CONNECTIVES = ("and", "or", "xor", "not", "is", "in")
_HEADING = bygroups(Keyword.Declaration, Whitespace, Name.Label)  # type: ignore[no-untyped-call]
_ADVICE = bygroups(Keyword, Whitespace, String.Double)  # type: ignore[no-untyped-call]


def _any_of(*words: str) -> str:
    return "(?i:" + "|".join(sorted(words, key=len, reverse=True)).replace(" ", r"\s+") + r")\b"


class RulesLexer(RegexLexer):
    """Colours words by their spelling alone, so it works on fragments and on files with errors."""

    name = "Hedgerow"
    aliases = ["hedgerow", "rules"]  # noqa: RUF012
    filenames = ["*.rules"]  # noqa: RUF012
    mimetypes = ["text/x-hedgerow"]  # noqa: RUF012

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"\s+", Whitespace),
            (r"#.*", Comment.Single),
            (r'((?i:advise(?:\s+urgent)?))(\s*)(")', _ADVICE, "sentence"),
            (f'{STRING}|".*', String.Double),
            (f"{BACKTICKED}|`.*", Name),
            (r"\?\w+", Name.Variable),
            (r"((?i:rule))(\s+)(\w+)", _HEADING),
            (_any_of(*PHRASES), Keyword),
            (_any_of(*TYPE_KEYWORDS), Keyword.Type),
            (_any_of(*HEDGES), Name.Decorator),
            (_any_of(*STATEMENT_WORDS), Keyword.Declaration),
            (_any_of(*_CONNECTIVES), Operator.Word),
            (_any_of(*YesNo.words, "unknown"), Keyword.Constant),
            (_any_of(*RESERVED), Keyword),
            (_any_of(*OPTIONS), Name.Attribute),
            (_any_of(*SHAPES, *FUNCTIONS, *AGGREGATES) + r"(?=\()", Name.Builtin),
            (r"[0-9]{4}-[01][0-9]-[0-3][0-9](?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?", Literal.Date),
            (r"\.\.|[(),:]", Punctuation),
            (r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%?", Number),
            (r"[-+*/^<>=!]+", Operator),
            (r"\w+", Name),
            (r".", Text),
        ],
        "sentence": [
            (r'"|$', String.Double, "#pop"),
            (r'(?:\\.|\{\{|[^"\\{\n])+', String.Double),
            (r'\{[^"{}\n]+\}', String.Interpol),
            (r".", String.Double),
        ],
    }
