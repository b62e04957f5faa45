"""Reading a case: which input each key names, what each answer is, and which constants the case brings."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from ...errors import Advice, InputError, suggestion
from ...language.model import Domain, Model, Symbol
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ...language.types.date import Moment, common_offset, date_text, read_date
from ...language.types.spellings import may_mean_unknown
from ...language.types.value_type import Answer
from ..atoms import GroundAtom, Quoted, check_arity, find_subject, no_such
from .lists import Items, is_list, read_list
from .subjects import NO_OTHERS, Subjects, brings_constants, slip_for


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

    def exceptions(self) -> Iterator[GroundAtom]:
        """The inputs that are answered, less those that a whole list only leaves at their default."""
        usual = {symbol.name for symbol, others in self.lists.items() if others == symbol.default == 0}
        return (atom for atom, answer in self.answers.items() if answer != 0 or atom.name not in usual)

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
        domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
        hides_slips = symbol.default is not None and any(domain.open for domain in domains)
        earlier = tuple(added) if symbol.open or hides_slips else ()
        others = {d: tuple(x for home, x in earlier if home is d and x not in (NO_OTHERS, d.unnamed)) for d in domains}
        is_whole_list = symbol.open and symbol.default is None
        for row in by_input[symbol]:
            for index, constant in enumerate(row):
                domain = domains[index]
                if is_whole_list and constant != domain.unnamed:
                    added[domain, NO_OTHERS] = None
                if constant in domain.members or (domain, constant) in added:
                    continue
                if domain.dates:
                    added[domain, constant] = None
                    continue
                if domain.constants and not symbol.open and (domain, domain.unnamed) not in added:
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


def _without(model: Model, case: Case, symbols: Container[Symbol]) -> Case:
    """A case before some lists are given anew: without their answers, or the constants that only those brought."""
    kept = {atom: x for atom, x in case.answers.items() if model.symbols[atom.name] not in symbols}
    lists = {symbol: others for symbol, others in case.lists.items() if symbol not in symbols}

    def named(answers: Mapping[GroundAtom, Answer]) -> set[tuple[Domain, str]]:
        return {(model.domains[x.name, i], word) for x in answers for i, word in enumerate(x.arguments)}

    unknown = {model.domains[symbol.name, 0] for symbol, others in lists.items() if others is None}
    stale = {(d, word) for d, word in named(case.answers) if word == d.unnamed and d not in unknown}
    stale |= named(case.answers) - named(kept)
    answers = {atom: answer for atom, answer in kept.items() if not stale or stale.isdisjoint(named({atom: answer}))}
    return Case(answers, tuple(pair for pair in case.subjects if pair not in stale), lists)


def _with_others(model: Model, symbol: Symbol, case: Case, answer: Answer) -> Case:
    """With one answer for all the subjects that a list does not hold."""
    members = [case.members(model.domains[symbol.name, index]) for index in range(symbol.arity)]
    if math.prod(map(len, members)) > MAX_INSTANCES:
        message = f"`{symbol.name}` would have more than the limit of {MAX_INSTANCES:,} answers"
        raise InputError(message, "give its list, and declare it with `default no`", code="limit", input=symbol.name)
    others = (GroundAtom(symbol.name, row) for row in product(*members))
    return replace(case, answers={**case.answers, **{atom: answer for atom in others if atom not in case.answers}})


def _unnamed_by(model: Model, whole: Mapping[Symbol, Items | None], named: Container[str]) -> Subjects:
    """Where some lists leave it open whether there are other subjects. `named` holds every input that is answered."""
    found = []
    for symbol in (x for x in model.with_role("input") if x.arity):
        for domain in (model.domains[symbol.name, index] for index in range(symbol.arity)):
            given = [x for x in whole if domain in (model.domains[x.name, index] for index in range(x.arity))]
            if symbol in whole:  # an unknown dose adds no drug to a list of drugs that is known
                is_alone = (symbol.type.is_condition and symbol.open) or all(whole[x] is None for x in given)
                is_open = whole[symbol] is None and (is_alone or domain.dates or is_list(symbol))
            else:
                is_silent = symbol.name not in named and symbol.default is None and symbol.type.is_condition
                is_open = is_silent and symbol.open and any(whole[x] for x in given)
            if is_open and brings_constants(symbol, domain):
                found.append((domain, domain.unnamed))
    return tuple(found)


def read_case(model: Model, given: Mapping[Any, Any], start: Case | None = None) -> Case:
    """A case from a mapping. Its answers are added to those of `start`, and replace any for the same inputs.

    A list that is given whole replaces all that `start` holds of it.
    """
    if not hasattr(given, "items"):
        raise InputError(
            f"a case is a mapping from input names to answers, not {type(given).__name__}", code="wrong-type"
        )
    pairs: list[tuple[GroundAtom, Any]] = []
    whole: dict[Symbol, Items | None] = {}
    for key, raw in given.items():
        if (symbol := listed_input(model, key)) is None:
            pairs.append((input_named(model, key), raw))
        elif symbol in whole:
            raise InputError(f"`{symbol.name}` is given twice", code="duplicate", input=symbol.name)
        else:
            whole[symbol] = read_list(model, symbol, raw)
            pairs += [(GroundAtom(symbol.name, row), answer) for row, answer in whole[symbol] or ()]
    empty, case = [symbol for symbol, items in whole.items() if items == []], start or Case({})
    if whole:
        case = _without(model, case, whole.keys() - empty)
        named = {atom.name for atom in (*case.answers, *(atom for atom, _ in pairs))}
        case = replace(case, subjects=(*case.subjects, *_unnamed_by(model, whole, named)))
    atoms, subjects = admit_constants(model, [atom for atom, _ in pairs], case.subjects)
    answers: dict[GroundAtom, Answer] = {}
    for atom, (_, raw) in zip(atoms, pairs, strict=True):
        symbol = model.symbols[atom.name]
        answer = symbol.read(raw, str(atom))
        is_repeat = whole.get(symbol) and answers.get(atom) == answer and not symbol.type.is_quantity
        if symbol in empty or (atom in answers and not is_repeat):
            raise InputError(f"`{atom}` is given twice", code="duplicate", input=str(atom))
        answers[atom] = answer
    lists, case = dict(case.lists), Case({**case.answers, **answers}, subjects)
    for symbol, items in whole.items():
        others = None if items is None else 0.0
        if symbol in empty:
            case = _with_none(model, symbol, case, empty)
        else:
            case = case.with_no_others(model.domains[symbol.name, index] for index in range(symbol.arity))
            if items is None or (symbol.type.is_condition and (symbol.default != 0 or symbol.arity == 1)):
                case = _with_others(model, symbol, case, others)
        if symbol.can_be_listed:
            lists[symbol] = others
    return in_one_zone(model, replace(case, lists=lists).with_lists_extended(model) if lists else case)


def with_today(model: Model, case: Case) -> Case:
    """With the clock's answer to each `default today` that is left out. Rules themselves never read the clock."""
    left = [x for x in model.clocked if GroundAtom(x.name) not in case.answers]
    return case.with_answers({GroundAtom(x.name): x.read(x.default, typed=True) for x in left}) if left else case


def in_one_zone(model: Model, case: Case) -> Case:
    """With every time that has an offset from UTC on the clock of the latest, so that they compare as instants."""
    if not model.has_dates:
        return case
    dates = {name: read_date(name) for d, name in case.subjects if d.dates and name not in (NO_OTHERS, d.unnamed)}
    answered = {str(atom): answer for atom, answer in case.answers.items() if isinstance(answer, Moment)}
    if (offset := common_offset(dates | answered)) is None:
        return case
    moved = {name: date_text(date.in_zone(offset)) for name, date in dates.items()}
    answers: dict[GroundAtom, Answer] = {}
    seen: set[tuple[object, ...]] = set()
    for atom, answer in case.answers.items():
        moment = atom.name, *(dates[word].in_zone(offset) if word in dates else word for word in atom.arguments)
        if moment in seen:
            raise InputError(f"`{atom}` is given twice, in two time zones", code="duplicate", input=str(atom))
        seen.add(moment)
        atom = atom._replace(arguments=tuple(moved.get(word, word) for word in atom.arguments))
        answers[atom] = answer.in_zone(offset) if isinstance(answer, Moment) else answer
    subjects = dict.fromkeys((domain, moved.get(name, name)) for domain, name in case.subjects)
    return Case(answers, tuple(subjects), case.lists)
