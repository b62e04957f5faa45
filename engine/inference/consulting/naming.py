"""What a consultation must be told before it can ask about subjects one by one: lists, names and series."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import product

from ...language.model import Domain, Model, Symbol
from ..atoms import GroundAtom
from ..cases.case import Case
from ..cases.lists import is_list
from ..cases.series import Series, series_of
from ..cases.subjects import NO_OTHERS, brings_constants, needed_names, own_domains, request_keys
from .questions import Question, input_question, list_question, names_question


class Naming:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._always = [symbol for symbol in model.with_role("input") if symbol.always]
        self._keys = {domain: key for key, domain in request_keys(model).items() if self.inputs_of(domain)}

    @cached_property
    def _needed(self) -> list[Symbol]:
        """A series is left out: it brings its own subjects, and is asked for only when it could matter."""
        needed, series = needed_names(self.model), series_of(self.model)
        inputs = self.model.with_role("input")
        return [x for x in inputs if x.arity and (x.always or x.name in needed) and x.name not in series]

    def inputs_of(self, domain: Domain) -> list[Symbol]:
        """Those through which a case can bring a domain's constants."""
        return [x for x in self._needed if domain in own_domains(self.model, x) and brings_constants(x, domain)]

    def _lists_left(self, case: Case, domain: Domain) -> list[Symbol]:
        lists = [x for x in self.inputs_of(domain) if is_list(x) and x not in case.lists]
        if lists and (domain, NO_OTHERS) in case.subjects:
            answered = {atom.name for atom in case.answers}
            # With no constant to lead to it, a list would never be asked for.
            return [x for x in lists if x.name not in answered and (x.open or not case.members(domain))]
        return lists

    def reopened(self, case: Case) -> Case:
        """One list does not name all the subjects of a domain while another, that may add to them, is yet to come."""
        early = {(domain, NO_OTHERS) for domain in self._keys if self._lists_left(case, domain)}
        if early.isdisjoint(case.subjects):
            return case
        return replace(case, subjects=tuple(pair for pair in case.subjects if pair not in early))

    def in_order(self, case: Case) -> Case:
        """With the subjects in the order of their lists, whichever list was given first."""
        if not case.lists or len(case.subjects) < 2:
            return case
        items: dict[str, list[str]] = defaultdict(list)
        for atom in case.own_answers():
            items[atom.name] += atom.arguments
        lists = (symbol for symbol in self._needed if symbol in case.lists and is_list(symbol))
        listed = dict.fromkeys((self.model.domains[x.name, 0], name) for x in lists for name in items[x.name])
        places = {pair: place for place, pair in enumerate(listed)}
        return replace(case, subjects=tuple(sorted(case.subjects, key=lambda pair: places.get(pair, len(places)))))

    def unnamed(self, case: Case) -> list[Domain]:
        return [domain for domain in self._keys if (domain, NO_OTHERS) not in case.subjects]

    def request(self, case: Case, domain: Domain) -> Question:
        if lists := self._lists_left(case, domain):
            return replace(list_question(self.model, lists[0]), asks_names=True)
        return names_question(self._keys[domain], domain, bool(case.members(domain)))

    def begun(self, case: Case) -> Question | None:
        """The question for a series that has some values, and may have more."""
        begun = (d for d, _ in case.subjects if isinstance(d, Series))
        series = next((x for x in dict.fromkeys(begun) if (x, NO_OTHERS) not in case.subjects), None)
        return list_question(self.model, series.symbol) if series else None

    def always(self, case: Case) -> Question | None:
        """The next question for an input that is declared `always`."""
        for symbol in self._always:
            if series := series_of(self.model).get(symbol.name):
                if (series, NO_OTHERS) not in case.subjects:
                    return list_question(self.model, symbol)
                continue
            domains = own_domains(self.model, symbol)
            unnamed = [domain for domain in self.unnamed(case) if domain in domains]
            if is_list(symbol):
                unasked = (
                    name for name in case.members(domains[0]) if GroundAtom(symbol.name, (name,)) not in case.answers
                )
                if symbol not in case.lists and (unnamed or any(unasked)):
                    return list_question(self.model, symbol)
            elif unnamed:
                return self.request(case, unnamed[0])
            else:
                for row in product(*([x for x in case.members(d) if x != d.unnamed] for d in domains)):
                    if (atom := GroundAtom(symbol.name, row)) not in case.answers:
                        return input_question(self.model, atom)
        return None
