"""A case: its answers, the constants that it brings, and the lists that it gives whole."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ...language.model import Domain, Model, Symbol
from ...language.types.value_type import Answer
from ..atoms import GroundAtom
from .series import Series, row_name, series_of
from .subjects import NO_OTHERS, Subjects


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

    def own_answers(self) -> dict[GroundAtom, Answer]:
        """The answers, less those that a whole list gives to the names that are not on it."""
        others = {symbol.name: answer for symbol, answer in self.lists.items()}
        return {atom: x for atom, x in self.answers.items() if atom.name not in others or x != others[atom.name]}

    def with_lists_filled(self, model: Model, sparse: bool = False) -> "Case":
        """With each whole list's answer for the names that are not on it; if `sparse`, unless that is the default."""
        implied: dict[GroundAtom, Answer] = {}
        for symbol, others in self.lists.items():
            if not (sparse and others == symbol.default == 0):
                domain = model.domains[symbol.name, 0]
                names = [*self.members(domain), *([domain.unnamed] if domain.dates and others is None else [])]
                atoms = (GroundAtom(symbol.name, (name,)) for name in names)
                implied |= {atom: others for atom in atoms if atom not in self.answers}
        return self.with_answers(implied) if implied else self

    def with_series(self, model: Model) -> "Case":
        """With just the dates, and the rows of each series, that its answers have."""
        all_series = series_of(model)
        marks = (
            pair for pair in self.subjects if not isinstance(pair[0], Series) or pair[1] in (NO_OTHERS, pair[0].unnamed)
        )
        subjects = dict.fromkeys(pair for pair in marks if not pair[0].dates)
        for atom, answer in self.own_answers().items():
            if (series := all_series.get(atom.name)) and not (answer is None and (series, series.unnamed) in subjects):
                dates = [(domain, atom.arguments[index]) for index, domain in series.shared.items()]
                if all(date != domain.unnamed for domain, date in dates):
                    subjects.update(dict.fromkeys(pair for pair in dates if pair[1] not in pair[0].members))
                    subjects[series, row_name(atom.arguments)] = None
        return replace(self, subjects=tuple(subjects))
