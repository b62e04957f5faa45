"""Tuning a rulebase: a fit that keeps its tests passing, and cross-validation of that fit to see whether it helps."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...authoring.testing.running import JudgedCase, run_tests
from ...errors import InputError, Source, bad_option, bad_table
from ...inference.atoms import GroundAtom
from ...phrases import listed, plural
from ...rulebase import Rulebase, from_sources
from ..features import Floats
from .cases import Cases, Indexes
from .fitting import Fit, Problem, fitted_sharpness, target_for
from .parameters import Parameter, find_parameters, traced_model, written
from .programs import GoalProgram
from .support import Unsupported, unsupported_rules
from .targets import Classes, Figures, Numbers, Target

FEWEST_ROWS = 10
MOST_PARAMETERS = 2_000


class Options(NamedTuple):
    only: Collection[str] = ()
    keep: Collection[str] = ()
    cutoff: float = 0.5
    folds: int = 5
    seed: int = 0


class Move(NamedTuple):
    line: int
    label: str
    before: float
    after: float


@dataclass(frozen=True)
class Tuning:
    book: Rulebase
    """The tuned rules if tuning `helps`, and otherwise the author's."""
    helps: bool
    before: Figures
    after: Figures
    """On held-out rows, each scored by a rounded file that was tuned without it."""
    rows: int
    folds: int
    moves: Sequence[Move]
    held: Sequence[str]
    """The rules and numbers that stayed as they were, since a test would have failed."""
    unsupported: Sequence[Unsupported]
    sharpness: float


class _Tuned(NamedTuple):
    book: Rulebase
    values: Sequence[float]
    held: Sequence[str] = ()


def _is_broken(outcome: JudgedCase) -> bool:
    return not outcome.passed and not (outcome.verdict and outcome.verdict.kind == "not proved")


class _Fitter:
    def __init__(self, book: Rulebase, problem: Problem) -> None:
        self.book, self.problem, self.parameters = book, problem, problem.parameters
        self._tests = run_tests(book)
        if failing := [outcome.title for outcome in self._tests if _is_broken(outcome)]:
            message = f"the rules fail their own tests before any tuning: {listed(failing)}"
            raise InputError(message, "see why with `hedgerow test`", code="failing-test")

    def _passing(self, values: Sequence[float]) -> Rulebase | None:
        """The rules with other numbers, unless a test fails with those or has lost its proof."""
        *included, main = self.book.model.sources
        book = from_sources([*included, Source(main.file, written(main.text, self.parameters, values))])
        pairs = zip(self._tests, run_tests(book), strict=True)
        return None if any(_is_broken(new) or (old.passed and not new.passed) for old, new in pairs) else book

    def fit(self, rows: Indexes, progress: Callable[[float], None]) -> _Tuned:
        """If a test fails, each rule's or scale's changes are tried in turn. The rest are refitted without the bad."""
        values = Fit(self.problem, rows).search(progress)
        if book := self._passing(values):
            return _Tuned(book, values)
        safe, held = _Tuned(self.book, [parameter.value for parameter in self.parameters]), []
        moved = (x.owner for x, value in zip(self.parameters, values, strict=True) if value != x.value)
        for owner in dict.fromkeys(moved):
            triples = zip(self.parameters, values, safe.values, strict=True)
            tried = [new if parameter.owner == owner else old for parameter, new, old in triples]
            if book := self._passing(tried):
                safe = _Tuned(book, tried)
            else:
                held.append(owner)
        indexes = {index for index, parameter in enumerate(self.parameters) if parameter.owner in held}
        values = Fit(self.problem, rows, indexes).search(progress)
        return _Tuned(book, values, held) if (book := self._passing(values)) else safe._replace(held=held)


def _folds(target: Target, rows: Indexes, count: int, seed: int) -> list[Indexes]:
    """Rows are dealt out in the order of their outcomes, so that each fold has its share of every class or size."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    ordered = shuffled[np.argsort(target.truth[shuffled], kind="stable")]
    return [np.sort(ordered[first::count]) for first in range(count)]


def _moves(source: Source, parameters: Sequence[Parameter], values: Sequence[float]) -> Iterator[Move]:
    pairs = ((x, value) for one, value in zip(parameters, values, strict=True) for x in one.numerals)
    for numeral, value in sorted(pairs, key=lambda pair: pair[0].start):
        if value != numeral.value:
            yield Move(source.place(numeral.start)[0], numeral.label, numeral.value, value)


def outputs_of(book: Rulebase, cases: Cases, goal: GroundAtom) -> Floats:
    """What a file gives as it stands, as one candidate × outputs × rows."""
    return GoalProgram(book.model, cases, goal).run(np.empty((1, 0)), np.arange(cases.rows))


def _problem(book: Rulebase, cases: Cases, goal: GroundAtom, target: Target, options: Options) -> Problem:
    parameters = find_parameters(book.model, goal.name, options.only, options.keep)
    if len(parameters) > MOST_PARAMETERS:
        message = f"{len(parameters):,} numbers could move, and the limit is {MOST_PARAMETERS:,}"
        raise bad_option(message, "name those that may move")
    program = GoalProgram(traced_model(book.model, parameters), cases, goal)
    if not program.parameters:
        advice = (
            "a cf moves if it is written and is below 1, a threshold if it is named, what a veto rests on if the veto's"
            " rule is named too, and no included number does"
        )
        raise bad_option(f"`{goal}` depends on no number that may move", advice)
    return Problem(program, parameters, program.measured([parameter.value for parameter in parameters]), target)


def usable_rows(cases: Cases, outcomes: Floats, column: str, tell: Callable[[str], None]) -> Indexes:
    """Those that have an outcome and no bad answer."""
    is_usable = ~np.isnan(outcomes)
    if not is_usable.all():
        tell(f"rows with no `{column}` are left out: {(~is_usable).sum():,} of {cases.rows:,}")
    if bad := [row for row in cases.faults if is_usable[row]]:
        first = f"row {bad[0] + 1:,}: {cases.faults[bad[0]]}"
        if 2 * len(bad) > is_usable.sum():
            raise bad_table(f"most rows have a bad answer, such as {first}")
        tell(f"rows with a bad answer are left out: {len(bad):,} of {cases.rows:,}, such as {first}")
        is_usable[bad] = False
    rows = np.flatnonzero(is_usable)
    if len(rows) < FEWEST_ROWS:
        raise bad_table(
            f"tuning needs {FEWEST_ROWS} rows or more, and has {plural(len(rows), 'row')} with a `{column}`"
        )
    if np.ptp(outcomes[rows]) == 0:
        raise bad_table(f"every row has the same `{column}`, so there is nothing to tell apart")
    return rows


def _helps(target: Target, outputs: Floats, losses: Floats, rows: Indexes) -> bool:
    """From held-out rows, before and after: whether no measure is worse, and one is better by its standard error."""
    gains = [losses[0] - losses[1]]
    if isinstance(target, Classes):
        gains.append(target.mistakes(outputs[0], rows) - target.mistakes(outputs[1], rows))
    return all(x.mean() >= 0 for x in gains) and any(x.mean() > x.std() / np.sqrt(len(x)) for x in gains)


def tune(
    book: Rulebase,
    cases: Cases,
    goal: GroundAtom,
    outcomes: Floats,
    rows: Indexes,
    options: Options,
    progress: Callable[[str, float], None],
) -> Tuning:
    """Fit the rules to the `outcomes` of some `rows`."""
    kind, count = book.model.symbols[goal.name].type, min(options.folds, len(rows))
    target: Target = Numbers(outcomes, 0.0, 1.0)
    if not kind.is_quantity:
        target = Classes(np.nan_to_num(outcomes).astype(np.intp), options.cutoff if kind.is_condition else None)
    fitter = _Fitter(book, _problem(book, cases, goal, target, options))

    def fit(stage: str, done: int, taught: Indexes) -> _Tuned:
        return fitter.fit(taught, lambda share: progress(stage, (done + share) / (count + 1)))

    untuned, held = outputs_of(book, cases, goal), dict[str, None]()
    outputs, losses = np.empty((2, *untuned.shape[1:])), np.empty((2, cases.rows))
    for number, tested in enumerate(_folds(target, rows, count, options.seed)):
        taught = np.setdiff1d(rows, tested)
        tuned, own = fit(f"fold {number + 1} of {count}", number, taught), target_for(target, taught)
        held |= dict.fromkeys(tuned.held)
        for side, given in enumerate((untuned, outputs_of(tuned.book, cases, goal))):
            sharpness = fitted_sharpness(own, given[:, :, taught], taught)
            outputs[side][:, tested] = given[0][:, tested]
            losses[side, tested] = own.losses(own.scores(given[:, :, tested], sharpness), tested)[0]
    before, after = (target.figures(outputs[side][:, rows], losses[side, rows], rows) for side in (0, 1))

    if _helps(target, outputs[:, :, rows], losses[:, rows], rows):
        final = fit("all rows", count, rows)
    else:
        final = _Tuned(book, [parameter.value for parameter in fitter.parameters], [*held])
    moves = list(_moves(book.model.sources[-1], fitter.parameters, final.values))
    unsupported = list(unsupported_rules(final.book.model, cases, goal, target, rows))
    sharpness = fitted_sharpness(target, outputs_of(final.book, cases, goal)[:, :, rows], rows)
    return Tuning(
        final.book, bool(moves), before, after, len(rows), count, moves, final.held, unsupported, float(sharpness[0])
    )
