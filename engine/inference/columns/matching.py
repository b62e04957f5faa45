"""Which column gives each input of a table, and when an input may do without one.

A column that nothing reads may hold an input's answers under another name, so no default is taken beside it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...errors import InputError, nearest
from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ..atoms import GroundAtom
from ..cases.case import admit_constants, input_named, listed_input, read_case
from ..cases.subjects import Subjects, unrecognised
from ..engine import Engine
from .headers import column_advice, input_positions, loose, unread_columns

_MOST_NAMED = 10
_MOST_COMPARISONS = 200_000
_MOST_WORDS = 4
"""Of a name that is sought among the words of a column's."""
_SLIP = 0.8
_WORD = re.compile(r"[^\W_]+")


class Gap(NamedTuple):
    """An input, or one statement of an input with arguments, that has no column and needs one."""

    symbol: Symbol
    atom: GroundAtom | None
    """None if the input has arguments, and no column at all."""
    suspect: str | None = None
    """An unread column that seems to be meant for it."""

    @property
    def name(self) -> str:
        """As a column would be called."""
        if self.atom:
            return str(self.atom)
        nouns = (word.text if isinstance(word, s.Word) else word.name.upper() for word in self.symbol.patterns[0])
        return f"{self.symbol.name}({', '.join(nouns)})"

    def describe(self, unread: Sequence[str]) -> str:
        sought = str(self.atom or self.symbol.name)
        advice = f"did you mean `{self.suspect}`?" if self.suspect else column_advice(sought, unread)
        if not advice and (similar := _similar_word(sought, unread)):
            advice = f"did you mean `{similar}`?"
        return f"`{self.name}` ({advice})" if advice else f"`{self.name}`"


class MissingColumns(InputError):
    """A table lacks columns. The interface that catches this adds its own remedies."""

    gaps: Sequence[Gap] = ()

    @property
    def default(self) -> tuple[str, str] | None:
        """An input that could be given its default, and that default as a person would type it."""
        symbols = (gap.symbol for gap in self.gaps if gap.symbol.default is not None)
        return next(((symbol.name, default_text(symbol)) for symbol in symbols), None)


class Fixed(NamedTuple):
    """The answers that hold for every row."""

    answers: Mapping[str, Any]
    whole: frozenset[str]
    """The inputs with arguments that are given as a whole: as their default where they have no column, or as none."""
    empty: tuple[str, ...] = ()
    """Those of them that are given as none."""


NOTHING_FIXED = Fixed({}, frozenset())


def default_text(symbol: Symbol) -> str:
    return symbol.type.text(symbol.default_answer)


def read_fixed(model: Model, given: Mapping[str, Any]) -> Fixed:
    """The bare name of an input with arguments, as in `takes=none`, stands for all of it that has no column."""
    if not hasattr(given, "items"):
        raise InputError(f"answers are a mapping from input names to answers, not {type(given).__name__}")
    answers = {key: answer for key, answer in given.items() if not listed_input(model, key)}
    read_case(model, answers)
    answers = {str(input_named(model, key)): answer for key, answer in answers.items()}
    whole: set[str] = set()
    empty = []
    for key, answer in given.items():
        if symbol := listed_input(model, key):
            whole.add(symbol.name)
            if symbol.default is None or not is_default(symbol, answer):
                none = read_case(model, {key: answer})
                empty.append(symbol.name)
                answers |= {str(atom): no for atom, no in none.answers.items() if symbol.default != no}
    return Fixed(answers, frozenset(whole), tuple(empty))


def is_default(symbol: Symbol, answer: Any) -> bool:
    try:
        return symbol.read(answer) == symbol.default_answer
    except InputError:
        return False


def match_columns(
    engine: Engine[Any], names: Iterable[Any], others: Iterable[str] = (), fixed: Fixed = NOTHING_FIXED
) -> tuple[dict[GroundAtom, Any], Subjects]:
    """The name of each input's column, or its key among the `fixed` answers, and the constants that those bring.

    `others` are more columns of the table, which nothing reads. An input that needs a column is `MissingColumns`.
    """
    model, names = engine.model, list(names)
    texts = [str(name) for name in names]
    positions = input_positions(model, texts, {})
    keys = [*positions, *fixed.answers]
    none = read_case(model, dict.fromkeys(fixed.empty, ()))
    atoms, subjects = admit_constants(model, [input_named(model, key) for key in keys], none.subjects)
    sources = [*(names[position] for position in positions.values()), *fixed.answers]
    columns: dict[GroundAtom, Any] = {}
    for atom, source in zip(atoms, sources, strict=True):
        if atom in columns:
            raise InputError(f"`{atom}` has both the column `{columns[atom]}` and an answer for every row")
        columns[atom] = source
    unread = unread_columns([*texts, *others], set(positions.values()))
    if gaps := find_gaps(model, engine.plans(subjects).complete.offsets, columns, unread, fixed.whole):
        error = MissingColumns(f"the table has no column for {gaps_text(gaps, unread)}")
        error.gaps = gaps
        raise error
    return columns, subjects


def find_gaps(
    model: Model,
    needed: Iterable[GroundAtom],
    given: Collection[GroundAtom],
    unread: Sequence[str],
    whole: Collection[str],
) -> list[Gap]:
    """An input with arguments and a default need have only some columns, unless an unread one looks like another."""
    absent: dict[str, list[GroundAtom]] = defaultdict(list)
    for atom in needed:
        if atom not in given:
            absent[atom.name].append(atom)
    present = {atom.name for atom in given}
    gaps = []
    for symbol in model.with_role("input"):
        if symbol.optional or (symbol.default is not None and (symbol.name in whole or not unread)):
            continue
        if symbol.arity and symbol.name not in present and symbol.name not in whole:
            gaps.append(Gap(symbol, None))
        elif not symbol.arity or symbol.default is None:
            gaps += [Gap(symbol, atom) for atom in absent[symbol.name]]
        elif gap := misnamed(model, symbol, absent[symbol.name], unread):
            gaps.append(gap)
    return gaps


def misnamed(model: Model, symbol: Symbol, absent: Sequence[GroundAtom], unread: Sequence[str]) -> Gap | None:
    """The first column that names the input, or a constant that it has no column for, or nearly does."""
    sought: dict[str, GroundAtom | None] = {loose(word): x for x in reversed(absent) for word in x.arguments}
    sought[loose(symbol.name)] = None
    # A result of an earlier run, such as `avoid(aspirin)`, is about something else.
    columns = [name for name in unread if "(" not in name or not model.find(name.partition("(")[0].strip())]
    for index, name in enumerate(columns):
        phrases = _phrases(name)
        found = [phrase for phrase in phrases if phrase in sought]
        if not found and index * len(sought) < _MOST_COMPARISONS:
            found = [near for phrase in phrases if len(phrase) > 2 and (near := nearest(phrase, sought, _SLIP))]
        if found:
            return Gap(symbol, next(filter(None, map(sought.get, found)), None), name)
    return None


def _phrases(name: str) -> list[str]:
    """Each run of a few words in a name, loosely spelt. A capital letter may start a word."""
    words = _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]))
    runs = ("".join(words[start : start + size]) for size in range(1, _MOST_WORDS + 1) for start in range(len(words)))
    return list(dict.fromkeys(map(loose, runs)))


def _similar_word(sought: str, unread: Sequence[str]) -> str | None:
    """A column with a word much like a name, as `penicillin allergy` has for `allergic`."""
    columns = {phrase: name for name in reversed(unread[:1000]) for phrase in _phrases(name)}
    return columns.get(nearest(loose(sought), columns, 0.75) or "")


def gaps_text(gaps: Sequence[Gap], unread: Sequence[str]) -> str:
    """The inputs, each with the nearest column, and why any defaults were not taken."""
    text = f"the input{'s' if len(gaps) > 1 else ''} {_few((gap.describe(unread) for gap in gaps), len(gaps))}"
    if all(gap.symbol.default is None for gap in gaps):
        return text
    names = _few((f"`{name}`" for name in unread), len(unread))
    return f"{text}. No default is taken, since the answer may be in what is left unread: {names}"


def _few(items: Iterable[str], count: int) -> str:
    first = ", ".join(islice(items, _MOST_NAMED))
    return f"{first} and {count - _MOST_NAMED:,} more" if count > _MOST_NAMED else first


def column_notes(
    engine: Engine[Any],
    columns: Collection[GroundAtom],
    subjects: Subjects,
    sometimes: Collection[GroundAtom] = (),
) -> list[str]:
    """For a summary: the inputs taken by default, and the names that no rule knows, from what `match_columns` gave.

    `sometimes` are the inputs that have a column, and took their default in some rows.
    """
    present = {atom.name for atom in columns}
    absent: dict[str, list[str]] = defaultdict(list)
    for atom in engine.plans(subjects).complete.offsets:
        if atom not in columns:
            absent[atom.name].append(str(atom))
    taken = []
    for symbol in engine.model.with_role("input"):
        if symbol.default is not None and (symbol.name not in present or absent[symbol.name]):
            names = absent[symbol.name] if symbol.name in present else [symbol.name]
            taken.append(f"{_few(names, len(names))} = {default_text(symbol)}")
    lines = [f"taken by default: {'; '.join(taken)}"] if taken else []
    if sometimes:
        symbols = engine.model.symbols
        some = (f"{atom} = {default_text(symbols[atom.name])}" for atom in sometimes)
        lines.append(f"taken by default where a line has no such key: {_few(some, len(sometimes))}")
    if new := unrecognised(subjects):
        lines.append(f"names that no rule knows: {_few(new, len(new))}")
    return lines
