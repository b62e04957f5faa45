"""Reading a case: which input each key names, what each answer is, and which constants the case brings."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from ...errors import Advice, InputError, suggestion
from ...language.model import Domain, Model, Symbol
from ...language.syntax.words import fold
from ...language.types.spellings import TRUTHS, may_mean_unknown
from ...language.types.value_type import Answer
from ..atoms import GroundAtom, Quoted, check_arity, find_subject, no_such
from .subjects import NO_OTHERS, Subjects, slip_for


@dataclass(frozen=True)
class Case:
    answers: Mapping[GroundAtom, Answer]
    """In the order given. An input that is left out is not here; one that is unknown is, as None."""
    subjects: Subjects = ()
    lists: Mapping[Symbol, Answer] = field(default_factory=dict)
    """The lists that were answered whole, each with its answer for a name that it does not hold: no, or unknown."""

    def members(self, domain: Domain) -> list[str]:
        """The constants of a domain: the rulebase's, and then this case's."""
        return [*domain.constants, *(name for home, name in self.subjects if home is domain and name != NO_OTHERS)]

    def with_no_others(self, domains: Iterable[Domain]) -> "Case":
        return replace(self, subjects=tuple(dict.fromkeys([*self.subjects, *((d, NO_OTHERS) for d in domains)])))

    def with_answers(self, answers: Mapping[GroundAtom, Answer]) -> "Case":
        """The new answers come last, even where they replace others."""
        kept = {atom: answer for atom, answer in self.answers.items() if atom not in answers}
        return replace(self, answers={**kept, **answers})

    def with_lists_extended(self, model: Model) -> "Case":
        """A list that was answered whole answers for the names that the case brings later, too."""
        implied = {
            atom: answer
            for symbol, answer in self.lists.items()
            for domain, name in self.subjects
            if domain is model.domains[symbol.name, 0] and name != NO_OTHERS
            if (atom := GroundAtom(symbol.name, (name,))) not in self.answers
        }
        return self.with_answers(implied) if implied else self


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
        message = f"`{key}` is not an input: the rules work it out. Only `input`s can be given"
        raise InputError(message, code="wrong-type", input=str(key))
    raise no_such("input", str(key), [symbol.name for symbol in model.with_role("input")], input=str(key))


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
    by_input: dict[Symbol, list[tuple[str, ...]]] = defaultdict(list)
    for atom in (atom for atom in atoms if atom.arguments):
        by_input[model.symbols[atom.name]].append(atom.arguments)
    return atoms, admit_rows(model, by_input, subjects, confirmed)


def admit_rows(
    model: Model,
    by_input: Mapping[Symbol, Iterable[tuple[str, ...]]],
    subjects: Subjects = (),
    confirmed: Container[str] = (),
) -> Subjects:
    """The constants brought so far, with those in the arguments of some inputs."""
    added = dict.fromkeys(subjects)
    for symbol in sorted(by_input, key=lambda symbol: not symbol.open):
        # Only other inputs' names are compared: two on one list are two things, however alike they are.
        earlier = tuple(added) if symbol.open else ()
        domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
        others = {d: tuple(x for home, x in earlier if home is d and x not in (NO_OTHERS, d.unnamed)) for d in domains}
        is_whole_list = symbol.open and symbol.default is None
        for row in by_input[symbol]:
            for index, constant in enumerate(row):
                domain = domains[index]
                if is_whole_list and constant != domain.unnamed:
                    added[domain, NO_OTHERS] = None
                if constant in domain.members or (domain, constant) in added:
                    continue
                if domain.constants and not symbol.open:
                    atom, advice = GroundAtom(symbol.name, row), suggestion(constant, domain.constants, "it knows")
                    message = f"`{atom}`: the rulebase has no {domain.noun} `{constant}`"
                    raise InputError(message, advice, code="unknown-constant", input=str(atom))
                is_sure = (folded := fold(constant)) in confirmed or folded in model.spellings
                if not is_sure and constant != domain.unnamed:
                    meant = slip_for(constant, domain, others[domain])
                    if meant or (symbol.open and may_mean_unknown(constant)) or constant.startswith("?"):
                        raise _slip(GroundAtom(symbol.name, row), constant, meant, domain)
                added[domain, constant] = None
    return tuple(added)


def _slip(atom: GroundAtom, constant: str, meant: str | None, domain: Domain) -> InputError:
    quoted = GroundAtom(atom.name, tuple(Quoted(word) if word == constant else word for word in atom.arguments))
    doubt = f"did you mean `{meant}`?" if meant else "it could mean that the name is unknown."
    advice = Advice(f"{doubt} If it is another {domain.noun}, put it in quotes: {quoted}", meant)
    return InputError(f"`{atom}`: no rule knows `{constant}`", advice, code="slip", input=str(atom))


def listed_input(model: Model, key: object) -> Symbol | None:
    """The input with arguments that a key names as a whole: `takes`, for `takes(?drug)`."""
    symbol = model.find(key.strip()) if isinstance(key, str) else None
    return symbol if symbol and symbol.role == "input" and symbol.arity else None


def is_empty(answer: Any) -> bool:
    if isinstance(answer, str):
        return (word := fold(answer.strip())) in ("none", "[]") or TRUTHS.get(word) is False
    return isinstance(answer, list | tuple | set | frozenset | dict) and not answer


def _with_none(model: Model, symbol: Symbol, case: Case, empty: Container[Symbol]) -> Case:
    """An empty list says that a yes/no holds for no subject, and that there are none.

    There may still be some for another yes/no that has no default, unless its list is `empty` too.
    """
    domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
    answers = {atom: answer for atom, answer in case.answers.items() if atom.name != symbol.name}
    if symbol.type.is_condition:
        silent = (x for x in model.with_role("input") if x.type.is_condition and x.default is None and x not in empty)
        shared = {model.domains[x.name, index]: x for x in silent for index in range(x.arity)}
        named = {domain for domain, _ in case.subjects}
        unsure = [d for d in domains if d in shared and d not in named and (shared[d].open or not d.constants)]
        case = Case({}, (*case.subjects, *((domain, domain.unnamed) for domain in dict.fromkeys(unsure))))
        if symbol.default != 0 or symbol.arity == 1:
            answers |= {GroundAtom(symbol.name, row): 0.0 for row in product(*map(case.members, domains))}
        domains = [domain for domain in domains if domain not in unsure]
    return Case(answers, case.subjects).with_no_others(domains)


def read_case(model: Model, given: Mapping[Any, Any], start: Case | None = None) -> Case:
    """A case from a mapping. Its answers are added to those of `start`, and replace any for the same inputs."""
    if not hasattr(given, "items"):
        raise InputError(
            f"a case is a mapping from input names to answers, not {type(given).__name__}", code="wrong-type"
        )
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
            raise InputError(f"`{atom}` is given twice", code="duplicate", input=str(atom))
        answers[atom] = model.symbols[atom.name].read(raw, str(atom))
    case = Case({**case.answers, **answers}, subjects)
    for symbol in empty:
        case = _with_none(model, symbol, case, empty)
    lists = {**(start.lists if start else {}), **{x: 0.0 for x in empty if x.can_be_listed}}
    return replace(case, lists=lists).with_lists_extended(model) if lists else case
