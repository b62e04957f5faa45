"""Parsing the files of other tools, with a position and a cause for what is damaged."""

from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, TextSlice, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ...errors import Diagnostic, RuleError, Source
from ...phrases import listed

_DESCRIPTIONS = {
    "_NL": "the end of the line",
    "$END": "the end of the file",
    "HEADING": "a heading",
    "LIST": "numbers in [ ]",
    "TEXT": "a value",
    "WORD": "a value",
    "KEY": "a setting",
    "TERM_KEY": "a term such as `MF1`",
    "_RULES": "`[Rules]`",
    "RULE_HEAD": "`RULE n :`",
    "SEMICOLON": "`;`",
    "VAR": "`VAR_INPUT`, `VAR_OUTPUT`",
    **dict.fromkeys(("NUMBER", "NUMBERS", "UNSIGNED"), "a number"),
    **dict.fromkeys(("NAME", "IDENTIFIER", "TITLE", "PLAIN_PROPOSITION"), "a name"),
    **dict.fromkeys(("PLUS", "MINUS", "TILDE", "TIMES", "POWER"), "an operator"),
}


Node = Tree[Token]


def position(part: Token | Node) -> int:
    """Where a token begins, or the first token of a tree."""
    while isinstance(part, Tree):
        part = next(child for child in part.children if child is not None)
    return part.start_pos or 0


@cache
def _parser(format: str) -> Lark:
    """A formula in a FIS file is read as the `formula` of FLL."""
    names = [format] if format == "fis" else ["fll" if format == "formula" else format, "fuzzy_rules"]
    grammar = "\n".join(files("hedgerow.grammar").joinpath(f"{name}.lark").read_text("utf-8") for name in names)
    return Lark(grammar, parser="lalr", start="formula" if format == "formula" else "start")


def parse(source: Source, format: str, start: int = 0, end: int | None = None) -> Any:
    try:
        return _parser(format).parse(TextSlice(source.text + "\n", start, end or len(source.text) + 1))
    except UnexpectedInput as error:
        raise RuleError([_explain(source, format, error)]) from None


def _explain(source: Source, format: str, error: UnexpectedInput) -> Diagnostic:
    at, end = error.pos_in_stream or 0, len(source.text.rstrip())
    names = error.allowed if isinstance(error, UnexpectedCharacters) else getattr(error, "accepts", ())
    is_cut_short = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    if is_cut_short and format == "formula":
        found = "the formula ends too soon"
    elif is_cut_short or at >= end:
        at, found = max(0, end - 1), "the file ends too soon"
    elif not (rest := source.text[at:].partition("\n")[0].split()):
        found = "the line ends too soon"
    else:
        at, found = source.text.index(rest[0], at), f"`{rest[0][:30]}` cannot stand here"
    expected = sorted({_describe(format, name) for name in names or () if name != "COMMENT"})
    return source.diagnose(at, "syntax", found, f"expected {listed(expected, 8, 'or')}" if expected else "")


def _describe(format: str, name: str) -> str:
    if name in _DESCRIPTIONS:
        return _DESCRIPTIONS[name]
    pattern = _parser(format).get_terminal(name).pattern
    return f"`{pattern.value if pattern.type == 'str' else name.lstrip('_')}`"
