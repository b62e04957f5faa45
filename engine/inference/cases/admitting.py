"""Taking the constants of a case into their domains, and refusing those that look like slips."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from ...errors import Advice, InputError, suggestion
from ...language.model import Domain, Model, Symbol
from ...language.syntax.words import fold
from ...language.types.spellings import may_mean_unknown
from ..atoms import GroundAtom, Quoted
from .series import row_name, series_of
from .subjects import NO_OTHERS, Subjects, slip_for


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
        series = series_of(model).get(symbol.name)
        for row in by_input[symbol]:
            if series and all(row[index] != domain.unnamed for index, domain in series.shared.items()):
                added[series, row_name(row)] = None
            for index, constant in enumerate(row):
                domain = domains[index]
                if is_whole_list and not domain.dates and constant != domain.unnamed:
                    added[domain, NO_OTHERS] = None
                if constant in domain.members or (domain, constant) in added:
                    continue
                if domain.dates:
                    if constant != domain.unnamed:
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
