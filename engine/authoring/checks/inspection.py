"""Everything that `check` has to say about a rulebase."""

from collections.abc import Iterator

from ...errors import Diagnostic, RuleError
from ...rulebase import Rulebase
from ..reading import RuleFiles, in_order
from . import constants, dead, doubles, tails, units, usage
from .boxes import Budget
from .contradictions import Contradictions
from .findings import Finding, unsilenced
from .gaps import Gaps
from .overlaps import Overlaps
from .regions import Regions
from .survey import UsageSurvey
from .trials import Trials

_RUNS_FOR_ANY = 3_000_000
_RUNS_FOR_A_RULE = 50
"""How many instructions trials may run."""


def _findings(reading: RuleFiles, book: Rulebase) -> Iterator[Finding]:
    regions = Regions(survey := UsageSurvey(book.model))
    yield from usage.ruleless(survey)
    yield from usage.unused_names(survey)
    for file in reading.files:
        yield from usage.unused_terms(survey, file)
    yield from usage.uncovered_ranges(survey)
    yield from constants.misspelt(survey)
    yield from dead.never_firing(regions)
    yield from dead.hidden(regions)
    yield from doubles.counted_twice(regions)
    yield from doubles.counted_once(survey)
    yield from tails.always_counting(regions)
    yield from units.mixed_units(book.model)
    trials = Trials(book, regions)
    gaps, contradictions = Gaps(trials), Contradictions(trials)
    runs = Budget(allowance := _RUNS_FOR_ANY + _RUNS_FOR_A_RULE * len(book.model.clauses))
    with runs.share(2) as share:
        yield from gaps.findings(share)
    yield from contradictions.findings(runs)
    overlaps = Overlaps(trials, [goal for goals in gaps.goals.values() for goal in goals])
    yield from overlaps.findings(Budget(allowance // 3))


def inspect(reading: RuleFiles) -> list[Diagnostic]:
    """The errors and, if the rules load, the warnings and notes, in reading order."""
    if reading.book is None:
        return list(reading.errors)
    findings: list[Finding] = []
    errors = list(reading.errors)
    try:
        for finding in _findings(reading, reading.book):
            findings.append(finding)
    except RuleError as error:  # the first constants that a case brings take the rulebase past a limit
        errors += error.diagnostics
    kept = unsilenced(reading.files, findings)
    return in_order(reading.files, [*errors, *(finding.diagnostic() for finding in kept)])
