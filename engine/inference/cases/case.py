"""A case: its answers, the constants that it brings, and the lists that it gives whole."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ...language.model import Domain, Model, Symbol
from ...language.types.value_type import Answer
from ..atoms import GroundAtom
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
