"""A whole file in the canonical style, with every comment, and with a blank line wherever the author left some."""

from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate

from ...errors import Source
from ...language.syntax import tree as s
from ...language.syntax.files import ParsedFile
from ...language.syntax.formatter import format_statement
from .comments import Comment, Passage, count_words, passages


def _code(passage: Passage) -> list[str]:
    if (part := passage.part) is None:
        return ["end"] if passage.in_list else []
    if isinstance(part, s.FirstMatch):
        return format_statement(s.FirstMatch((), part.skipping_unknown)).split("\n")[:1]
    return format_statement(part, passage.in_list).split("\n")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _with_comments(source: Source, passage: Passage, lines: list[str]) -> list[str]:
    """A comment that ended a line stays with the word before it. One on its own line stays above the next word."""
    ends = list(accumulate(map(count_words, lines)))
    beside: dict[int, list[Comment]] = defaultdict(list)
    words, start, place = 0, passage.at, 0
    for comment in passage.within:
        words, start = words + count_words(source.text[start : comment.at]), comment.at
        place = max(place, min(bisect_left(ends, words + comment.alone), len(lines) - 1))
        beside[place].append(comment)
    woven = []
    for place, line in enumerate(lines):
        comments = beside[place]
        ending = f"  {comments.pop().text}" if comments and not comments[-1].alone else ""
        woven += [*(_indent(line) + comment.text for comment in comments), line + ending]
    return woven


def lay_out(file: ParsedFile) -> str:
    """The canonical text of a file that has no errors."""
    lines: list[str] = []
    for passage in passages(file):
        code = _code(passage)
        indent = "  " if passage.in_list or isinstance(passage.part, s.Term) else ""
        lines += [indent + comment.text if comment else "" for comment in passage.above]
        lines += _with_comments(file.source, passage, code) if passage.within else code
    text = "\n".join(lines).strip("\n")
    return text and text + "\n"
