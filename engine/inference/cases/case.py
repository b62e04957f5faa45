"""Reading a case: which input each key names, what each answer is, and which constants the case brings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from ...errors import InputError, suggestion
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.value_type import Answer
from ..atoms import GroundAtom, Quoted, check_arity, find_subject, no_such
from .subjects import NO_OTHERS, Subjects, slip_for


@dataclass(frozen=True)
class Case:
    answers: Mapping[GroundAtom, Answer]
    """In the order given. An input that is left out is not here; one that is unknown is, as None."""
    subjects: Subjects = ()


def find_input(model: Model, key: object) -> GroundAtom | None:
    """The input that a key or a column's name stands for, if any."""
    found = find_subject(model, key) if isinstance(key, str) else None
    if found is None or found[0].role != "input":
        return None
    check_arity(*found, str(key))
    return GroundAtom(found[0].name, found[1])


def input_named(model: Model, key: object) -> GroundAtom:
    if atom := find_input(model, key):
        return atom
    if find_subject(model, str(key)):
        raise InputError(f"`{key}` is not an input: the rules work it out. Only `input`s can be given")
    raise no_such("input", str(key), [symbol.name for symbol in model.with_role("input")])


def admit_constants(
    model: Model, inputs: Iterable[GroundAtom], subjects: Subjects = ()
) -> tuple[list[GroundAtom], Subjects]:
    """The inputs with each constant spelt one way, and the constants brought so far.

    Where the rulebase names a position's constants, only an `open` input may add to them. A slip that passed for a new
    name would leave the name that was meant answered no, so one that is like a known name must be `Quoted`.
    """
    inputs = list(inputs)
    spellings = {fold(constant): constant for _, constant in subjects}
    confirmed = {fold(word) for atom in inputs for word in atom.arguments if type(word) is Quoted}
    atoms = [
        atom._replace(arguments=tuple(spellings.setdefault(fold(word), str(word)) for word in atom.arguments))
        if atom.arguments
        else atom
        for atom in inputs
    ]
    added = dict.fromkeys(subjects)
    for atom in sorted((s for s in atoms if s.arguments), key=lambda s: not model.symbols[s.name].open):
        for index, constant in enumerate(atom.arguments):
            domain = model.domains[atom.name, index]
            if constant in domain.members or (domain, constant) in added:
                continue
            if domain.constants and not model.symbols[atom.name].open:
                advice = suggestion(constant, domain.constants, "it knows")
                raise InputError(f"`{atom}`: the rulebase has no {domain.noun} `{constant}`; {advice}")
            is_sure = fold(constant) in confirmed or fold(constant) in model.spellings or constant == domain.unnamed
            if not is_sure and (meant := slip_for(constant, domain)):
                quoted = GroundAtom(atom.name, tuple(Quoted(w) if w == constant else w for w in atom.arguments))
                raise InputError(
                    f"`{atom}`: no rule knows `{constant}`; did you mean `{meant}`?"
                    f" If it is another {domain.noun}, put it in quotes: {quoted}"
                )
            added[domain, constant] = None
    return atoms, tuple(added)


def listed_input(model: Model, key: object) -> Symbol | None:
    """The input with arguments that a key names as a whole: `takes`, for `takes(?drug)`."""
    symbol = model.find(key.strip()) if isinstance(key, str) else None
    return symbol if symbol and symbol.role == "input" and symbol.arity else None


def is_empty(answer: Any) -> bool:
    if isinstance(answer, str):
        return fold(answer.strip()) in ("none", "no", "[]")
    return isinstance(answer, list | tuple | set | frozenset | dict) and not answer


def _with_none(model: Model, symbol: Symbol, case: Case) -> Case:
    """An empty list says that an input has no subjects, and that a yes/no holds for none that it could have."""
    domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
    answers = {atom: answer for atom, answer in case.answers.items() if atom.name != symbol.name}
    if symbol.type.is_condition and (symbol.default != 0 or symbol.arity == 1):
        members = ([*d.constants, *(name for home, name in case.subjects if home is d and name)] for d in domains)
        answers |= {GroundAtom(symbol.name, row): 0.0 for row in product(*members)}
    return Case(answers, tuple(dict.fromkeys([*case.subjects, *((domain, NO_OTHERS) for domain in domains)])))


def read_case(model: Model, given: Mapping[Any, Any], start: Case | None = None) -> Case:
    """A case from a mapping. Its answers are added to those of `start`, and replace any for the same inputs."""
    if not hasattr(given, "items"):
        raise InputError(f"a case is a mapping from input names to answers, not {type(given).__name__}")
    pairs, empty = [], []
    for key, raw in given.items():
        if (symbol := listed_input(model, key)) and is_empty(raw):
            empty.append(symbol)
        else:
            pairs.append((key, raw))
    case = start or Case({})
    atoms, subjects = admit_constants(model, [input_named(model, key) for key, _ in pairs], case.subjects)
    answers: dict[GroundAtom, Answer] = {}
    for atom, (_, raw) in zip(atoms, pairs, strict=True):
        if atom in answers or model.symbols[atom.name] in empty:
            raise InputError(f"`{atom}` is given twice")
        answers[atom] = model.symbols[atom.name].read(raw, str(atom))
    case = Case({**case.answers, **answers}, subjects)
    for symbol in empty:
        case = _with_none(model, symbol, case)
    return case
