"""Turn the parser's complaint into a message that says what was found and what to write."""

import re
import unicodedata
from typing import Any

from lark import UnexpectedInput, UnexpectedToken

from ...errors import Diagnostic, Source, nearest, suggestion
from ...phrases import listed
from ..types import TYPE_EXAMPLES, TYPES
from .words import PIECE, RESERVED, STATEMENT_WORDS, STRING, name_text, value_text

_FOUND = re.compile(STRING + r"|\??\w+|==|=<|=>|<>|&&|\|\||\S")
_TYPOGRAPHIC = "“”„‟‘’‚«»″"
_INSTEAD = {
    "'": "text goes in straight double quotes",
    "=>": "write `>=`",
    "=<": "write `<=`",
    "==": "write `=`",
    "<>": "write `!=`",
    "≤": "write `<=`",
    "≥": "write `>=`",
    "≠": "write `!=`",
    "−": "write `-`",
    "–": "write `-`, or `..` in a range",
    "×": "write `*`",
    "&": "write `and`",
    "&&": "write `and`",
    "|": "write `or`",
    "||": "write `or`",
    "!": "write `not`",
    ";": "a statement needs no semicolon",
}
_KEYWORDS = {
    "ROLE": ("input", "goal", "infer"),
    "BARE_TYPE": tuple(known.keyword for known in TYPES.values()),
    "TEXT_OPTION": ("ask", "unit", "label", "help"),
    "VALUE_OPTION": ("cost", "default", "combine", "implication", "accumulate", "defuzzify"),
    "FLAG": ("optional", "open", "provisional", "exclusive", "always"),
}
_OTHER_KEYWORDS = "match", "skipping", "power", "contrast", "given", "expect", "whenever", "when", "also", "from"
# What to say was expected, most telling first.
_EXPECTED = {
    "BARE_TYPE": "a type: " + listed([f"`{text}`" for text in TYPE_EXAMPLES], len(TYPES), "or"),
    "AT_LEAST": "a condition",
    "_THEN": "`then`",
    "RPAR": "`)`",
    "_IF": "`if`",
    "_MATCH": "`match`",
    "HEDGE_KIND": "`power` or `contrast`",
    "_OF": "`of`",
    "_LATE_EXPECT": "`expect`",
    "TITLE": "a new statement, such as `input`, `goal` or `rule`",
    "COLON": "`:`",
    "NAME": "a name or value",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "_EQUALS": "`=`",
    "LPAR": "`(`",
    "_UNKNOWN": "`unknown`",
    "_IN": "`in`",
    "_RANGE": "`..`",
}
# What a value can follow, by the word that begins its statement.
_BEFORE_VALUE = dict.fromkeys(("rule", "fact", "otherwise"), r"\brule\s|\bis\s(?:\s*not\s)?|[,(]") | {
    **dict.fromkeys(_KEYWORDS["ROLE"], r"\bone\s+of\s|\bdefault\s|[,(]"),
    "test": r"\bis\s(?:\s*not\s)?|[,(=]",
}
_BEFORE_NAME = r"\b(?:input|goal|infer|let|term)\s"
_OPTIONS = *_KEYWORDS["TEXT_OPTION"], *_KEYWORDS["VALUE_OPTION"], *_KEYWORDS["FLAG"]
_ENDS_WORDS = "|".join(
    [
        *RESERVED,
        "expect",
        "also",
        "when",
        "from",
        *_KEYWORDS["TEXT_OPTION"],
        *_KEYWORDS["VALUE_OPTION"],
        *_KEYWORDS["FLAG"],
    ]
)
_WORD_WITH_SIGNS = rf"""(?!(?:{_ENDS_WORDS})(?![^\s,():]))(?=[^\s\w]*\w)[^\s,()"`#=:;?]+"""
_BEFORE_SENTENCE = re.compile(r"\b(?:then|and|otherwise)\s+(advi\w*)(?:\s+\w+)?\s*\Z", re.IGNORECASE)
_REACH = 200


def explain_syntax_error(source: Source, error: UnexpectedInput, start: int) -> tuple[int, Diagnostic]:
    """Where the parsing that began at `start` stopped, and the diagnostic for it."""
    text = source.text
    parser: Any = error.interactive_parser
    accepted: set[str] = parser.accepts()  # the error's own list is wider, since LALR merges contexts
    wanted = next((words for terminal, words in _EXPECTED.items() if terminal in accepted), "something else")
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return len(text), _unfinished(source, len(text), wanted)
    at = error.pos_in_stream or 0
    found = match[0] if (match := _FOUND.match(text, at)) else text[at]
    if at and text[at - 1 : at + 1] in _INSTEAD:
        at, found = at - 1, text[at - 1 : at + 1]
    starts_line = not text[text.rfind("\n", 0, at) + 1 : at].strip()
    quoting = _quoting(text, at, start)
    if starts_line and found.lower() in STATEMENT_WORDS and not quoting:
        return at, _unfinished(source, at, wanted)
    code, message, advice = "syntax", f"expected {wanted}, found `{found[:40]}`", _INSTEAD.get(found, "")
    if found in _TYPOGRAPHIC:
        code, message = "typographic-quote", f"{found} is a typographic quote, as word processors write them"
        advice = 'use straight double quotes: "'
    elif found[0] == '"' and len(found) > 1 and (verb := _BEFORE_SENTENCE.search(text, max(start, at - _REACH), at)):
        advice = f"for a sentence, write `advise {found[:40]}` or `advise urgent {found[:40]}`"
        at = verb.start(1)
    elif found in ('"', "`"):
        message, advice = f"this {found} is not closed on its line", f"end the text with {found}"
    elif found.lower() in RESERVED and "NAME" in accepted and (found.lower() != "then" or "AT_LEAST" not in accepted):
        message += ", a reserved word"
        advice = quoting or f'as a name, write `{found}` with the backticks; as a value, write "{found}"'
    elif found[0].isalpha() and found.lower() not in RESERVED:
        advice = " Or ".join(filter(None, [suggestion(found, _keywords(accepted)), quoting]))
    elif not found.isprintable():
        message = f"found the invisible character U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".rstrip()
        advice = "delete it"
    elif quoting and (not advice or text[at - 1].isalpha()):
        advice = quoting
    return at, source.diagnose(at, code, message, advice)


def _quoting(text: str, at: int, start: int) -> str:
    """The advice to quote, if parsing stopped within what looks like one value or name: `acid-fast`, `type 1`, `A+`."""
    earlier = (piece[0].lower() for piece in PIECE.finditer(text, start, at))
    statement = ["", *(word for word in earlier if word in STATEMENT_WORDS)][-1]
    for before, noun, written in (_BEFORE_VALUE.get(statement), "value", value_text), (_BEFORE_NAME, "name", name_text):
        words = rf"(?:{before})(?:\s|#.*\n)*({_WORD_WITH_SIGNS}(?: {_WORD_WITH_SIGNS})*)"
        found = re.compile(words, re.IGNORECASE).finditer(text, max(0, at - _REACH), at + _REACH) if before else ()
        for match in found:
            lacks_comma = statement == "test" and text[match.end() : at + _REACH].lstrip().startswith("=")
            # A final minus reads as the sign of a number, so parsing stops only at the next word.
            stops_here = at < match.end() or (match[1].endswith("-") and not text[match.end() : at].strip())
            if match.start(1) <= at and stops_here and written(match[1]) != match[1] and not lacks_comma:
                return f"if this is one {noun}, quote it: {written(match[1])}"
    return ""


def _unfinished(source: Source, end: int, wanted: str) -> Diagnostic:
    """A statement that stops short at `end`. A misspelt `then` reads as a hedge, so it surfaces here."""
    start = source.text.rfind("\n", 0, max(0, end - 5000)) + 1
    pieces = [piece for piece in PIECE.finditer(source.text, start, end) if piece[0][0] != "#"]
    for piece in reversed(pieces if wanted == "`then`" else []):
        if piece[0].lower() == "if":
            break
        if len(piece[0]) > 2 and nearest(piece[0], ["then"]):
            return source.diagnose(piece.start(), "syntax", "this rule has no `then`", "did you mean `then`?")
    at = pieces[-1].start() if pieces else max(0, end - 1)
    return source.diagnose(at, "syntax", f"the statement ends where {wanted} should follow")


def _keywords(accepted: set[str]) -> list[str]:
    return [
        word
        for terminal in sorted(accepted)
        for word in _KEYWORDS.get(terminal, (terminal.strip("_").lower(),))
        if terminal in _KEYWORDS or word in RESERVED or word in _OTHER_KEYWORDS
    ]
