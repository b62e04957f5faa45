"""Which column gives each input of a table, and when an input may do without one.

A column that nothing reads may hold an input's answers under another name, so no default is taken beside it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ...errors import InputError
from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ...phrases import listed
from ..atoms import GroundAtom
from ..cases.admitting import admit_constants
from ..cases.clock import today_for
from ..cases.keys import input_named, listed_input
from ..cases.lists import read_list
from ..cases.reading import read_case
from ..cases.subjects import Subjects, unrecognised
from ..engine import Engine
from .cells import Coded, constant
from .headers import column_advice, column_input, input_positions, is_whole, unread_columns

_MOST_NAMED = 10


class MissingInput(NamedTuple):
    """An input, or one ground atom of an input with arguments, that has no column and needs one."""

    symbol: Symbol
    atom: GroundAtom | None
    """None for the whole of an input with arguments."""

    def describe(self, unread: Sequence[str]) -> str:
        """Its name as a column would have it, and the unread column, or else the word of one, that is nearest."""
        sought = name = str(self.atom or self.symbol.name)
        if not self.atom:
            nouns = (word.text if isinstance(word, s.Word) else word.name.upper() for word in self.symbol.patterns[0])
            name += f"({', '.join(nouns)})"
        words = {word: column for column in unread[:1000] for word in column.split()}
        meant = column_advice(sought, unread).meant or words.get(column_advice(sought, words).meant or "")
        return f"`{name}` (did you mean `{meant}`?)" if meant else f"`{name}`"


class MissingColumns(InputError):
    """A table lacks columns. The interface that catches this adds its own remedies."""

    default: tuple[str, str] | None = None
    """An input that could be given its default, and that default as a person would type it."""

    @classmethod
    def of(cls, missing: Sequence[MissingInput], unread: Sequence[str]) -> "MissingColumns":
        names = [item.describe(unread if index < _MOST_NAMED else ()) for index, item in enumerate(missing)]
        text = f"the table has no column for the {'inputs' if names[1:] else 'input'} {listed(names, _MOST_NAMED)}"
        symbol = next((item.symbol for item in missing if item.symbol.default is not None), None)
        if symbol:
            others = listed([f"`{name}`" for name in unread], _MOST_NAMED)
            text += f". No default is taken, since the answer may be in what is left unread: {others}"
        error = cls(text, code="missing-column", input=str(missing[0].atom or missing[0].symbol.name))
        error.default = (symbol.name, default_text(symbol)) if symbol else None
        return error

    def advised(self, ways: Sequence[str]) -> InputError:
        return InputError(self.message, ", or ".join(ways), code=self.code, input=self.input)


class Fixed(NamedTuple):
    """The answers that hold for every row."""

    answers: Mapping[str, Any]
    """A list that is not empty is under the bare name of its input."""
    whole: frozenset[str]
    """The inputs with arguments that are given as a whole: as their default where they have no column, or as none."""
    empty: tuple[str, ...] = ()
    """Those of them that are given as none."""
    today: Mapping[str, Any] = {}
    """What the clock said to each `default today`. It is read once, however long the table takes."""


NOTHING_FIXED = Fixed({}, frozenset())


def default_text(symbol: Symbol) -> str:
    return str(symbol.default) if symbol.reads_clock else symbol.type.text(symbol.default_answer)


def read_fixed(model: Model, given: Mapping[str, Any]) -> Fixed:
    """The bare name of an input with arguments, as in `takes=none`, stands for all of it that has no column."""
    if not hasattr(given, "items"):
        raise InputError(f"answers are a mapping from input names to answers, not {type(given).__name__}")
    today = {symbol.name: today_for(symbol) for symbol in model.clocked}
    answers, whole, empty, lists = {}, set[str](), [], {}
    for key, answer in given.items():
        if (symbol := listed_input(model, key)) is None:
            symbol = model.symbols[input_named(model, key).name]
            is_clock = isinstance(answer, str) and answer.lower() in symbol.type.clock_words
            if is_clock and answer.lower() == symbol.default:
                answers[key] = today.get(symbol.name, answer)
            else:
                answers[key] = symbol.read(answer, typed=True) if is_clock else answer
            continue
        whole.add(symbol.name)
        if symbol.default is not None and is_default(symbol, answer):
            continue
        if read_list(model, symbol, answer) == []:
            empty.append(symbol.name)
        else:
            lists[symbol.name] = answer
    read_case(model, answers | lists)
    answers = {str(input_named(model, key)): answer for key, answer in answers.items()} | lists
    for name in empty:
        none = read_case(model, {name: []}).answers
        answers |= {str(atom): no for atom, no in none.items() if model.symbols[name].default != no}
    return Fixed(answers, frozenset(whole), tuple(empty), today)


def has_lists(model: Model, columns: Iterable[GroundAtom]) -> bool:
    """Whether some column holds whole lists, or is a date of a series. Then each row is run as a case of its own."""
    atoms = (atom for atom in columns if model.symbols[atom.name].arity)
    return any(
        is_whole(model, x) or any(model.domains[x.name, i].dates for i in range(len(x.arguments))) for x in atoms
    )


def from_clock(fixed: Fixed, columns: Collection[GroundAtom], rows: int) -> dict[GroundAtom, Coded]:
    """A column for each `default today` that has none."""
    return {GroundAtom(x): constant(day, rows) for x, day in fixed.today.items() if GroundAtom(x) not in columns}


def without_column(fixed: Fixed, columns: Collection[GroundAtom]) -> dict[str, Any]:
    """What a row's case holds besides its columns: the clock's answers, and the lists that are given as none."""
    named = {atom.name for atom in columns}
    return {name: x for name, x in (dict.fromkeys(fixed.empty, ()) | dict(fixed.today)).items() if name not in named}


def is_default(symbol: Symbol, answer: Any) -> bool:
    if symbol.reads_clock:
        return isinstance(answer, str) and answer.lower() == symbol.default
    try:
        return symbol.read(answer) == symbol.default_answer
    except InputError:
        return False


def match_columns(
    engine: Engine[Any], names: Iterable[Any], others: Iterable[str] = (), fixed: Fixed = NOTHING_FIXED
) -> tuple[dict[GroundAtom, Any], Subjects]:
    """The name of each input's column, or its key among the `fixed` answers, and the constants that those bring.

    `others` are more columns of the table, which nothing reads. An input that needs a column is `MissingColumns`.
    One with arguments and a default need have only some: `unread.refuse_unread` judges that from the cells.
    """
    model, names = engine.model, list(names)
    texts = [str(name) for name in names]
    positions = input_positions(model, texts, {})
    keys = [*positions, *fixed.answers]
    none = read_case(model, dict.fromkeys(fixed.empty, ()))
    atoms, subjects = [column_input(model, key) for key in keys], none.subjects
    if not has_lists(model, atoms):  # a row's list may bring the constants that a column names
        atoms, subjects = admit_constants(model, atoms, subjects)
    sources = [*(names[position] for position in positions.values()), *fixed.answers]
    columns: dict[GroundAtom, Any] = {}
    for atom, source in zip(atoms, sources, strict=True):
        if atom in columns:
            raise InputError(
                f"`{atom}` has both the column `{columns[atom]}` and an answer for every row",
                code="duplicate",
                input=str(atom),
            )
        columns[atom] = source
    unread = unread_columns([*texts, *others], set(positions.values()))
    absent, present = _absent(engine, columns, subjects), {atom.name for atom in columns} | fixed.whole
    missing = []
    for symbol in model.with_role("input"):
        if symbol.optional or (symbol.default is not None and (symbol.name in present or not unread)):
            continue
        if symbol.arity and symbol.name not in present:
            missing.append(MissingInput(symbol, None))
        else:
            missing += [MissingInput(symbol, atom) for atom in absent[symbol.name]]
    if missing:
        raise MissingColumns.of(missing, unread)
    return columns, subjects


def _absent(engine: Engine[Any], columns: Collection[GroundAtom], subjects: Subjects) -> dict[str, list[GroundAtom]]:
    absent: dict[str, list[GroundAtom]] = defaultdict(list)
    if has_lists(engine.model, columns):
        needed: Iterable[GroundAtom] = (GroundAtom(x.name) for x in engine.model.with_role("input") if not x.arity)
    else:
        needed = engine.plans(subjects).complete.offsets
    for atom in needed:
        if atom not in columns:
            absent[atom.name].append(atom)
    return absent


def unconfirmed_defaults(
    engine: Engine[Any], columns: Collection[GroundAtom], subjects: Subjects, fixed: Fixed
) -> list[Symbol]:
    """The inputs that take a default which the user has not asked for. An open one does for every name not listed."""
    absent = _absent(engine, columns, subjects)
    may_grow = has_lists(engine.model, columns)
    inputs = (x for x in engine.model.with_role("input") if GroundAtom(x.name) not in columns)
    inputs = (x for x in inputs if absent[x.name] or (x.arity and (x.open or may_grow)))
    return [x for x in inputs if x.default is not None and not x.optional and x.name not in fixed.whole]


def column_notes(
    engine: Engine[Any],
    columns: Collection[GroundAtom],
    subjects: Subjects,
    sometimes: Collection[GroundAtom] = (),
    new_names: Iterable[str] = (),
) -> list[str]:
    """For a summary: the inputs taken by default, and the names that no rule knows, from what `match_columns` gave.

    `sometimes` are the inputs that have a column, and took their default in some rows. `new_names` came in lists.
    """
    absent, present = _absent(engine, columns, subjects), {atom.name for atom in columns}
    taken = []
    for symbol in engine.model.with_role("input"):
        if symbol.default is not None and (symbol.name not in present or absent[symbol.name]):
            names = [*map(str, absent[symbol.name])] if symbol.name in present else [symbol.name]
            taken.append(f"{listed(names, _MOST_NAMED)} = {default_text(symbol)}")
    lines = [f"taken by default: {'; '.join(taken)}"] if taken else []
    if sometimes:
        symbols = engine.model.symbols
        some = (f"{atom} = {default_text(symbols[atom.name])}" for atom in sometimes)
        lines.append(f"taken by default where a line has no such key: {listed([*some], _MOST_NAMED)}")
    if new := list(dict.fromkeys([*unrecognised(subjects), *new_names])):
        lines.append(f"names that no rule knows: {listed(new, _MOST_NAMED)}")
    return lines
