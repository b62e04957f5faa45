"""A warning or note before it is placed, and the comments that silence one."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...errors import Diagnostic, Source, suggestion
from ...language.model import Clause, Symbol
from ...language.syntax import tree as s
from ...language.syntax.files import ParsedFile
from ..formatting.comments import Comment, passages

CODES = (
    *("gap", "never-fires", "hidden-rule", "counted-twice", "counted-once", "contradiction", "overlap"),
    *("always-counts", "mixed-units", "unmatched-constant", "similar-constant"),
    *("unused-input", "unused-term", "unused-step", "no-rule", "uncovered-range"),
)
NOT_EXHAUSTIVE = "not-exhaustive"
_IGNORE = re.compile(r"#\s*check:\s*ignore\b[\s:]*((?:[\w-]+(?:\s*,\s*[\w-]+)*)?)", re.IGNORECASE)


class Finding(NamedTuple):
    source: Source
    at: int
    code: str
    message: str
    advice: str = ""
    sure: bool = True
    """False for the note that a search for this code stopped with neither a case nor a proof."""

    def diagnostic(self) -> Diagnostic:
        code, severity = (self.code, "warning") if self.sure else (NOT_EXHAUSTIVE, "note")
        return self.source.diagnose(self.at, code, self.message, self.advice, severity)


def about(subject: Clause | Symbol, code: str, message: str, advice: str = "", sure: bool = True) -> Finding:
    """Placed at a rule's name, or at a declaration."""
    at = subject.at if isinstance(subject, Symbol) else (subject.written.name or subject.written).at
    return Finding(subject.source, at, code, message, advice, sure)


def cite(clause: Clause, origin: Clause) -> str:
    """One rule, as a message about another refers to it."""
    line = clause.source.place(clause.written.at)[0]
    return f"{clause.label} ({'line ' if clause.source is origin.source else f'{clause.source.file}:'}{line})"


class _Silences:
    """The codes that are silenced in each passage of a file. A comment on `first match` holds for its rules too."""

    def __init__(self, file: ParsedFile) -> None:
        self.source = file.source
        self.slips: list[Finding] = []
        self._starts: list[int] = [-1]
        self._codes: list[set[str]] = [set()]
        heading: set[str] = set()
        for passage in passages(file) if _IGNORE.search(file.source.text) else ():
            codes = {code for comment in (*passage.above, *passage.within) if comment for code in self._read(comment)}
            heading = codes if isinstance(passage.part, s.FirstMatch) else heading if passage.in_list else set()
            self._starts.append(passage.at)
            self._codes.append(codes | heading)

    def _read(self, comment: Comment) -> Iterator[str]:
        known = (*CODES, NOT_EXHAUSTIVE)
        for match in _IGNORE.finditer(comment.text):
            for code in map(str.strip, match[1].lower().split(",")):
                if code not in known:
                    message = f"`{code}` is not the code of a warning" if code else "this names no code to ignore"
                    advice = suggestion(code, known) or f"the codes are {', '.join(known)}"
                    self.slips.append(Finding(self.source, comment.at + match.start(1), "bad-ignore", message, advice))
                yield code

    def cover(self, finding: Finding) -> bool:
        codes = self._codes[bisect_right(self._starts, finding.at) - 1]
        return finding.code in codes or (not finding.sure and NOT_EXHAUSTIVE in codes)


def unsilenced(files: Sequence[ParsedFile], findings: Iterable[Finding]) -> list[Finding]:
    silences = {file.source.file: _Silences(file) for file in files}
    kept = [finding for finding in findings if not silences[finding.source.file].cover(finding)]
    return kept + [slip for silence in silences.values() for slip in silence.slips]
