"""Tests from a table: each row is a case, and a column named after a conclusion says what to expect of it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, repeat
from typing import Any

from ...errors import InputError, bad_table
from ...inference.atoms import GroundAtom, read_atom
from ...inference.columns.cells import Cells, Coded
from ...inference.columns.headers import loose
from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold, number_text
from ...language.types.spellings import TRUTHS, UNKNOWN_WORDS, parse_number, with_point
from ...phrases import listed
from ...rulebase import Rulebase
from ...tables.files import TableFile
from ...tables.names import input_columns, numeric_columns
from ...tables.scoring import Scorer
from .blocks import form_fault
from .expectations import OfCertainty
from .recording import ref_of
from .running import JudgedCase, judged, not_run
from .saved_results import SavedResults, cell_text, values_of

_MOST_KEPT = 100_000
_MARKED = re.compile(r"expect(?:ed)?[\s_:.-]+(.+)|(.+?)[\s_.-]+\(?expected\)?", re.IGNORECASE)
_CERTAINTY = re.compile(r"(.+?)[\s_.-]+cf", re.IGNORECASE)
_RESULT = re.compile(
    r"(.+?)(?:[\s_.-]*(cf|tie|settled|low|high|ranked|applies|urgent|undetermined))?(?:_result)*", re.IGNORECASE
)
_AMOUNT = re.compile(r"(<=|>=|!=|<|>|=|)\s*(.*?)\s*(%?)", re.DOTALL)
_NO_VALUE = UNKNOWN_WORDS | {"none", "no value", "undetermined"}


def _concluded_atom(model: Model, spellings: Mapping[str, str], name: str) -> GroundAtom | None:
    head, bracket, rest = name.partition("(")
    for text in (name, spellings.get(loose(head), head) + bracket + rest):
        try:
            atom = read_atom(model, text)
        except InputError:
            continue
        return None if model.symbols[atom.name].role == "input" else atom
    return None


def _spellings(model: Model) -> dict[str, str]:
    goals = model.with_role("goal")
    spellings = {"expected": goals[0].name} if len(goals) == 1 else {}
    return spellings | {mark + loose(name): name for mark in ("expected", "") for name in model.symbols}


def outcome_columns(model: Model, names: Sequence[str]) -> set[int]:
    """The positions of the columns that hold expectations or saved results, and so no answer to any input."""
    spellings = _spellings(model)

    def is_outcome(name: str) -> bool:
        stem, ending = match.groups("") if (match := _RESULT.fullmatch(name)) else (name, "")
        # The range of a choice's value is GOAL_VALUE_low.
        cuts = re.finditer("_", stem) if ending in ("low", "high") else ()
        concluded = any(
            _concluded_atom(model, spellings, x) for x in (name, stem, *(stem[: cut.start()] for cut in cuts))
        )
        is_listing = (symbol := model.find(stem)) is not None and symbol.role == "goal"
        return bool(
            concluded
            or is_listing
            or (model.advice and loose(stem) == "advice")
            or _MARKED.fullmatch(name)
            or loose(stem) == "error"
        )

    return {position for position, name in enumerate(names) if is_outcome(name.strip())}


def _expected_columns(
    model: Model, label: str, names: Mapping[int, str], is_needed: bool
) -> dict[int, tuple[GroundAtom, bool]]:
    """By position: the atom, and whether the column holds the certainty of a whole choice or a number."""
    spellings, columns = _spellings(model), {}
    for position, name in names.items():
        marked = _MARKED.fullmatch(name)
        bare = marked[1] or marked[2] if marked else name
        stem = _CERTAINTY.fullmatch(bare)
        if atom := _concluded_atom(model, spellings, name) or _concluded_atom(model, spellings, bare):
            columns[position] = atom, False
        elif stem and (atom := _concluded_atom(model, spellings, stem[1])):
            if (symbol := model.symbols[atom.name]).role != "let" or atom.value:
                columns[position] = atom, not symbol.type.is_condition and not atom.value
        elif marked:
            raise bad_table(f"{label}: the column `{name}` expects `{bare}`, which no rule concludes")
    if not columns and is_needed:
        goal = next((symbol.name for symbol in model.with_role("goal")), "GOAL")
        raise bad_table(f"{label} has no expected column", f"name one after a goal, as in `expected {goal}`")
    return columns


def _expectation(
    symbol: Symbol, atom: GroundAtom, leading: bool, decimal: str | None, text: str
) -> s.Expectation | None:
    """What a cell expects. An empty one expects nothing."""
    subject, value = ref_of(atom), s.Word(atom.value) if atom.value else None
    if not text:
        return None
    if not value and not leading and (spelt := symbol.spelt(text)):
        return s.Expectation(subject, s.Word(spelt))
    if symbol.when and not value and fold(text) in ("applies", "does not apply"):
        return s.Expectation(subject, negated=fold(text) != "applies", applies=True)
    if not value and fold(text) in _NO_VALUE:
        return s.Expectation(subject, unknown=True)
    if (truth := TRUTHS.get(fold(text))) is not None and (value or symbol.type.is_condition):
        return s.Expectation(subject, value or s.Word("yes" if truth else "no"), negated=bool(value) and not truth)
    if symbol.values and not value and not leading:
        answer = symbol.read(text)
        if not isinstance(answer, tuple) or len(answer) != 1:
            raise InputError(f"`{symbol.name}` has one value, not `{text}`", code="bad-expectation")
        return s.Expectation(subject, s.Word(answer[0][0]))
    amount = _AMOUNT.fullmatch(text)
    if not amount or (number := parse_number(digits := with_point(amount[2], decimal))) is None:
        advice = "write, say, 0.5 or >= 0.5"
        raise InputError(f"`{text[:60]}` says nothing to expect of `{atom}`", advice, code="bad-expectation")
    digits = digits.replace(",", ".")
    written = digits if re.fullmatch(r"-?[0-9]*\.[0-9]+", digits) else number_text(number)
    form = OfCertainty if leading and symbol.type.is_quantity else s.Expectation
    node = form(subject, value, amount[1] or "=", s.Number(number, bool(amount[3]), written=written))
    if fault := form_fault(symbol, node):
        raise InputError(f"`{text}` cannot be expected of `{atom}`: {fault[0]}", fault[1], code="bad-expectation")
    return node


class _Expected:
    """An expected column. It remembers which results met which cells, so that most rows need not be run alone."""

    def __init__(self, symbol: Symbol, atom: GroundAtom, leading: bool, decimal: str | None) -> None:
        self._read = lru_cache(_MOST_KEPT)(partial(_expectation, symbol, atom, leading, decimal))
        endings = ("_cf", "") if leading else ("", "_high", "_settled") if symbol.type.is_condition else ("",)
        self._names = [f"{atom}{ending}" for ending in endings]
        self._names += [f"{atom.subject}_applies"] if symbol.when else []
        self._met: set[tuple[object, ...]] = set()

    def expectation(self, cell: object) -> s.Expectation | None:
        return self._read(cell_text(cell))

    def pairings(self, cells: list[object], results: Mapping[str, Cells]) -> list[tuple[object, ...]] | None:
        """Each cell with all that its verdict depends on. None unless the column is a goal's."""
        if not all(name in results for name in self._names):
            return None
        known = (values_of(results[name]) for name in self._names)
        return list(zip(map(cell_text, cells), *known, strict=True))

    def is_met(self, pairing: tuple[Any, ...]) -> bool:
        """False if that is not yet known."""
        text, got = pairing[:2]
        return not text or pairing in self._met or (type(got) is float and text == number_text(got))

    def remember(self, pairing: tuple[object, ...]) -> None:
        if len(self._met) < _MOST_KEPT:
            self._met.add(pairing)


def run_rows(
    book: Rulebase,
    table: TableFile,
    mapping: Mapping[str, str],
    keep_results: bool,
    tell: Callable[[str], object],
    given: Mapping[str, Any] | None = None,
) -> Iterator[JudgedCase]:
    """The outcome of each row that expects something. Without `keep_results`, one that passes may have no result."""
    model = book.model
    scorer = Scorer(book, table, mapping, given, read=outcome_columns(model, table.names))
    inputs, batches = input_columns(model, table.names, mapping), scorer.score(True, None)
    first, taken = next(batches), set(inputs.values())
    saved = SavedResults(model, scorer.goals, table.names, taken, first.results)
    rest = {at: name.strip() for at, name in enumerate(saved.names) if at not in taken and at not in saved.positions}
    expected = _expected_columns(model, table.label, rest, is_needed=not saved.has_texts)
    if unread := [f"`{name}`" for at, name in rest.items() if name and at not in expected]:
        tell(f"not tested, being named after no input or conclusion: {listed(unread)}")
    decimals = table.decimals([*numeric_columns(model, inputs), *expected])
    columns = [
        _Expected(model.symbols[x.name], x, leading, decimals[place]) for place, (x, leading) in expected.items()
    ]
    row, passed = 0, JudgedCase("", None, (), [])
    for batch, results, _ in chain([first], batches):
        cells = [batch.columns[place].to_pylist() for place in expected]
        pairings = [column.pairings(own, results) for column, own in zip(columns, cells, strict=True)]
        quick = (
            zip(*filter(None, pairings), strict=True) if pairings and all(pairings) and not keep_results else repeat(())
        )
        errors, verdicts, were_bad = results["error"], saved.verdicts(batch, results), saved.faults(batch)
        assert isinstance(errors, Coded)
        for index, (fault, own) in enumerate(zip(errors.codes.tolist(), quick, strict=False)):
            row += 1
            if index in were_bad and not were_bad[index].startswith("`"):
                continue  # the fault names no input: the row was ragged, and what was saved is not the row
            if index in were_bad and fault >= 0:
                yield passed
                continue
            if own and fault < 0 and not verdicts.get(index) and all(map(_Expected.is_met, columns, own)):
                if index in verdicts or any(pairing[0] for pairing in own):
                    yield passed
                continue
            title = f"{table.label}, row {row:,}"
            try:
                result = book.run(scorer.case(batch, index))
                nodes = [column.expectation(texts[index]) for column, texts in zip(columns, cells, strict=True)]
                outcome = judged(title, result, filter(None, nodes))
            except InputError as error:
                outcome = not_run(title, error)
            if not outcome.failures:
                outcome.failures.extend(verdicts.get(index, ()))
            for column, pairing in zip(columns, () if outcome.failures else own, strict=False):
                column.remember(pairing)
            if outcome.expectations or outcome.failures or index in verdicts:
                yield outcome
    for line in scorer.notes():
        tell(line)
