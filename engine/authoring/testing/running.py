"""Running tests: the `test` blocks of a rulebase, and what any failure has to show."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...errors import InputError
from ...explain.lines import Explanation
from ...language.syntax import tree as s
from ...result import Result
from ...rulebase import Rulebase
from .expectations import Failure, answer_of, judge, key_of


class JudgedCase(NamedTuple):
    title: str
    """Which test it is, and where."""
    result: Result | None
    """None if the case could not be run, or passed without being run alone."""
    expectations: tuple[s.Expectation, ...]
    failures: list[Failure]

    def explanation(self, failure: Failure, depth: int | None) -> Explanation:
        if self.result is None or failure.statement is None:
            return Explanation([])
        return self.result.how(failure.statement, depth)


def judged(title: str, result: Result, expectations: Iterable[s.Expectation]) -> JudgedCase:
    nodes = tuple(expectations)
    return JudgedCase(title, result, nodes, [failure for node in nodes if (failure := judge(result, node))])


def not_run(title: str, error: InputError) -> JudgedCase:
    return JudgedCase(title, None, (), [Failure("a case that fits the rulebase", str(error))])


def run_blocks(book: Rulebase) -> Iterator[JudgedCase]:
    """The blocks must have passed `check_blocks`."""
    for source, test in book.model.tests:
        title = f'{source.file}:{source.place(test.at)[0]}: test "{test.title}"'
        try:
            result = book.run({key_of(given.subject): answer_of(given) for given in test.given})
            yield judged(title, result, test.expectations)
        except InputError as error:
            yield not_run(title, error)
