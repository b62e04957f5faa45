"""Words of the language: which are reserved, when two are the same, and how any text is quoted as one."""

import re
import unicodedata

STATEMENT_WORDS = (
    *("title", "include", "input", "goal", "infer", "let", "term", "fact", "rule", "first", "hedge", "set", "test"),
    *("otherwise", "end"),
)
RESERVED = frozenset(
    (*STATEMENT_WORDS, "if", "then", "and", "or", "xor", "not", "never", "is", "in", "cf", "because", "unknown")
)
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
BACKTICKED = r"`(?!`)[^`\\\n]*(?:\\.[^`\\\n]*)*`"
# Either of those, or a comment. A mark after a backslash opens nothing, so an unclosed line is read only once.
QUOTED = rf"(?<!\\)(?:{STRING}|{BACKTICKED})|#[^\n]*"
# One of those or a word: enough to find statements and comments without parsing.
PIECE = re.compile(QUOTED + r"|\??\w+")
_PLAIN = re.compile(r"[^\W\d]\w*")
_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_ESCAPED = re.compile(r'\\([\\"`nr])')


def fold(word: str) -> str:
    """The form in which words are compared: letter case and Unicode composition make no difference."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word.casefold())


def unquote(token: str) -> str:
    """The text of a token, which may be in double quotes or backticks."""
    if token[0] not in '"`':
        return str(token)
    return _ESCAPED.sub(lambda match: {"n": "\n", "r": "\r"}.get(match[1], match[1]), token[1:-1])


def quote(text: str, mark: str = '"') -> str:
    escaped = text.replace("\\", "\\\\").replace(mark, "\\" + mark).replace("\n", "\\n").replace("\r", "\\r")
    return mark + escaped + mark


def _is_plain(text: str) -> bool:
    # Through upper(), since a regular expression that ignores case takes a dotless or dotted i for the plain one.
    return bool(_PLAIN.fullmatch(text)) and text.replace("İ", "i").upper().lower() not in RESERVED


def name_text(name: str) -> str:
    """A name as it is written in a rule file."""
    return name if _is_plain(name) else quote(name, "`")


def value_text(value: str) -> str:
    """A value or constant as it is written in a rule file."""
    return value if _is_plain(value) or _NUMERAL.fullmatch(value) else quote(value)


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number) + 0.0).removesuffix(".0")
