"""The answers that a page keeps: adding to them, asking for one again, and showing them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...dialogue.asking import ask, series_rows
from ...dialogue.events import Ask, Notice
from ...errors import InputError
from ...explain.conclusions import needs_of
from ...explain.explainer import Explainer
from ...explain.reasons.wording import title
from ...inference.atoms import GroundAtom
from ...inference.cases.keys import domain_named, input_named, listed_input
from ...inference.cases.lists import is_list
from ...inference.cases.series import series_of
from ...inference.cases.subjects import own_domains, request_keys
from ...inference.consulting.consultation import Consultation
from ...inference.consulting.questions import input_question, list_question, names_question
from ...language.model import Model
from ...result import Result
from ...rulebase import Rulebase
from ..api import names_in

Answers = dict[str, Any]
_MOST_FAULTS = 100


@dataclass
class Taken:
    """A consultation from those of some answers that fit, with the fault of each of the others."""

    answers: Answers
    consultation: Consultation[Result]
    faults: dict[str, InputError] = field(default_factory=dict)

    @property
    def dropped(self) -> list[Notice]:
        return [Notice(f"Dropped an answer that no longer fits: {x}", "warning") for x in self.faults.values()]


def take(book: Rulebase, answers: Mapping[str, Any]) -> Taken:
    kept, faults = dict(answers), dict[str, InputError]()
    while True:
        try:
            return Taken(kept, book.consult(kept), faults)
        except InputError as error:
            if not kept or len(faults) >= _MOST_FAULTS:
                raise
            named = error.input or ""
            key = next((x for x in (named, named.partition("(")[0]) if x in kept), next(reversed(kept)))
            faults[key] = error
            del kept[key]


def _is_whole(model: Model, key: str) -> bool:
    return bool(listed_input(model, key) or domain_named(model, key))


def with_given(book: Rulebase, answers: Answers, given: Answers) -> Taken:
    """An answer about a name goes when that name leaves the last list that had it."""
    model, merged = book.model, {key: x for key, x in answers.items() if key not in given} | given

    def listed(some: Answers) -> set[str]:
        return {word for key, x in some.items() if _is_whole(model, key) for word in names_in(model, key, x)}

    if any(key in answers and _is_whole(model, key) for key in given):
        try:
            gone = listed(answers) - listed(merged)
            merged = {key: x for key, x in merged.items() if gone.isdisjoint(names_in(model, key, x))}
        except InputError:
            pass  # `take` finds it again, with its key
    taken = take(book, merged)
    taken.answers = {key: taken.answers[key] for key in (*answers, *given) if key in taken.answers}
    return taken


def ask_for(consultation: Consultation[Result], key: str) -> Ask:
    model = consultation.engine.model
    if symbol := listed_input(model, key):
        return ask(consultation, list_question(model, symbol))
    if domain := domain_named(model, key):
        return ask(consultation, names_question(key, domain, False))
    return ask(consultation, input_question(model, input_named(model, key)))


def form_keys(taken: Taken) -> list[str]:
    """Every input, in the order declared. One about a subject waits for its list, and until it could matter."""
    consultation, model = taken.consultation, taken.consultation.engine.model
    progress, question = consultation.progress, consultation.question
    open_roots = [root for root in progress.plan.roots(progress.values) if not root.is_settled(progress.values)]
    atoms = [input_named(model, key) for key in taken.answers if not _is_whole(model, key)]
    needs = needs_of(Explainer(progress), open_roots).values()
    needed = (atom for some in needs for atom in some if atom.name in model.symbols)  # not `?drug`, a request for names
    inputs = model.with_role("input")
    awaited = {model.domains[x.name, 0] for x in inputs if is_list(x) and taken.answers.get(x.name) is None}
    atoms += [atom for atom in needed if awaited.isdisjoint(own_domains(model, model.symbols[atom.name]))]
    atoms += [question.atom] if question and question.atom else []
    named = [atom for atom in dict.fromkeys(atoms) if progress.plan.grounding.unnamed.keys().isdisjoint(atom.arguments)]
    listed = {model.domains[symbol.name, 0] for symbol in inputs if is_list(symbol)}
    keys = [key for key, domain in request_keys(model).items() if domain not in listed or key in taken.answers]
    for symbol in inputs:
        if not symbol.arity or is_list(symbol) or symbol.name in series_of(model):
            keys.append(symbol.name)
        else:
            keys += [str(atom) for atom in named if atom.name == symbol.name]
    return list(dict.fromkeys([*keys, *([ask(consultation, question).name] if question else [])]))


def _whole_text(consultation: Consultation[Result], key: str) -> tuple[str, str]:
    model = consultation.engine.model
    if symbol := listed_input(model, key):
        if series := series_of(model).get(symbol.name):
            rows = series_rows(consultation, series)
            return symbol.caption, "; ".join(f"{', '.join(row[:-1])}: {row[-1]}" for row in rows)
        given = consultation.given(symbol).items()
        items = (x.arguments[0] + ("" if answer == 1 else f" ({symbol.type.text(answer)})") for x, answer in given)
        return symbol.caption, ", ".join(items)
    domain = domain_named(model, key)
    assert domain
    return domain.noun.replace("_", " "), ", ".join(consultation.constants(domain))


def shown(taken: Taken) -> Iterator[tuple[str, str, str]]:
    """The key, label and text of each answer."""
    model, case = taken.consultation.engine.model, taken.consultation.case
    for key, raw in taken.answers.items():
        if _is_whole(model, key):
            label, words = _whole_text(taken.consultation, key)
            yield key, label, "unknown" if raw is None else words or "none"
        else:
            atom: GroundAtom = input_named(model, key)
            symbol = model.symbols[atom.name]
            answer = case.answers[atom] if atom in case.answers else symbol.read(raw)
            yield key, title(model, atom), symbol.type.conversion(answer) or symbol.type.text(answer)
