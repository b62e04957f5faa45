"""Running tests: the `test` blocks of a rulebase, and what any failure has to show."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ...errors import InputError, RuleError, Source
from ...explain.lines import Explanation
from ...language.syntax import tree as s
from ...language.types.choice import is_more_than_whole
from ...phrases import plural
from ...result import Result
from ...rulebase import Rulebase
from .blocks import check_blocks, scope_of
from .claims import check_claim
from .expectations import Failure, case_of, judge

if TYPE_CHECKING:
    from ..proving.verdicts import Verdict


class JudgedCase(NamedTuple):
    title: str
    """Which test it is, and where."""
    result: Result | None
    """None if the case could not be run, or passed without being run alone."""
    expectations: tuple[s.Expectation, ...]
    failures: list[Failure]
    verdict: "Verdict | None" = None
    """That of a `whenever` test. Unless it is proved, there is a failure, and any `result` is a case that breaks it."""

    @property
    def passed(self) -> bool:
        return not self.failures

    def choices_past_whole(self) -> list[str]:
        """The inputs that its case gives values that add up to more than 100%."""
        answers = self.result.case.answers if self.result else {}
        return list(dict.fromkeys(atom.name for atom, answer in answers.items() if is_more_than_whole(answer)))

    def explanation(self, failure: Failure, depth: int | None) -> Explanation:
        if self.result is None or failure.statement is None:
            return Explanation([])
        return self.result.how(failure.statement, depth)


def judged(title: str, result: Result, expectations: Iterable[s.Expectation]) -> JudgedCase:
    nodes = tuple(expectations)
    return JudgedCase(title, result, nodes, [failure for node in nodes if (failure := judge(result, node))])


def not_run(title: str, error: InputError) -> JudgedCase:
    return JudgedCase(title, None, (), [Failure("a case that fits the rulebase", str(error))])


def _run_case(book: Rulebase, title: str, test: s.Test) -> JudgedCase:
    try:
        return judged(title, book.run(case_of(test)), test.expectations)
    except InputError as error:
        return not_run(title, error)


def _run_whenever(book: Rulebase, title: str, source: Source, test: s.Test, effort: int) -> JudgedCase:
    from ..proving.verdicts import decide  # the tools that only read tests do not pay for importing it

    scope = scope_of(book.model)
    scope.source = source
    claim = check_claim(scope, book.model, test)
    assert claim
    verdict = decide(book, claim, effort)
    if verdict.case:
        case = replace(verdict.case, title=f"{test.title}, in one case")
        return _run_case(book, title, case)._replace(verdict=replace(verdict, case=case))
    failures = {
        "not proved": [
            Failure("a proof", f"none, and no case that breaks it among {plural(verdict.tried, 'case')} tried")
        ],
        "never met": [Failure("a condition that some case meets", "no case can meet it, so this tests nothing")],
    }
    return JudgedCase(title, None, (), failures.get(verdict.kind, []), verdict)


def run_blocks(book: Rulebase, effort: int = 1) -> Iterator[JudgedCase]:
    """The blocks must have passed `check_blocks`."""
    for source, test in book.model.tests:
        title = f'{source.file}:{source.place(test.at)[0]}: test "{test.title}"'
        yield _run_whenever(book, title, source, test, effort) if test.whenever else _run_case(book, title, test)


def run_tests(book: Rulebase, effort: int = 1) -> list[JudgedCase]:
    """The outcome of each of a rulebase's tests, in order. A `RuleError` holds any mistakes in them.

    A `whenever` test has `passed` only if it is proved. `effort` multiplies the work that one may take.
    """
    if mistakes := check_blocks(book.model.tests, scope_of(book.model), book.model):
        raise RuleError(mistakes)
    return list(run_blocks(book, effort))
