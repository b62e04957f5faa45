"""Opening a saved trace: its answers, in the form in which a page keeps them. Its rules are never run."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...dialogue.asking import ask
from ...dialogue.events import Notice
from ...errors import RuleError
from ...explain.traces.about import TIME
from ...explain.traces.cases import Trace, restore_case
from ...explain.traces.document import checksum, rules_hash, sources
from ...explain.traces.files import parse_trace
from ...inference.atoms import GroundAtom, Quoted
from ...inference.cases.case import Case
from ...inference.cases.series import series_of
from ...inference.cases.subjects import NO_OTHERS, request_keys
from ...language.checking.checker import check
from ...language.model import Domain, Model, Symbol
from ...language.syntax.files import parse_file
from ...language.syntax.words import number_text
from ...language.types.value_type import Answer
from ...phrases import plural
from ...rulebase import Rulebase
from ..api import refuse_too_many_names
from ..messages import Reply, json_reply
from . import drawing
from .answers import Taken, take

_OTHER_RULES = "This trace was saved under other rules. Only its answers were taken, so the conclusions may differ."
_EDITED = "This trace was changed after it was saved. Check its answers."


def _plain(symbol: Symbol, answer: Answer) -> Any:
    """As the controls give it: true for 1, a number with its unit, and a choice's one sure value by itself."""
    if symbol.unit and isinstance(answer, float):
        return f"{number_text(answer)} {symbol.unit}"
    if isinstance(answer, tuple):
        return (
            answer[0][0] if len(answer) == 1 and answer[0][1] == 1 else dict(answer or dict.fromkeys(symbol.values, 0))
        )
    return bool(answer) if symbol.type.is_condition and answer in (0, 1) else symbol.type.as_json(answer)


def _confirmed(domain: Domain, word: str) -> str:
    """In quotes, a new name is not taken for a slip."""
    return f'"{word}"' if domain.constants and not domain.dates and word not in domain.members else word


def _entries(model: Model, case: Case) -> Iterator[tuple[str, Any]]:
    own, all_series, subjects = case.own_answers(), series_of(model), case.subjects
    listed = {model.domains[symbol.name, 0] for symbol in case.lists}
    for key, domain in request_keys(model).items():
        if domain not in listed and (domain, domain.unnamed) in subjects:
            yield key, None
        elif domain not in listed and (domain, NO_OTHERS) in subjects:
            yield key, [word for home, word in subjects if home is domain and word != NO_OTHERS]
    for symbol in model.with_role("input"):
        domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
        unnamed = {domain.unnamed for domain in domains}
        given = {x: answer for x, answer in own.items() if x.name == symbol.name and unnamed.isdisjoint(x.arguments)}
        if series := all_series.get(symbol.name):
            if (series, series.unnamed) in subjects:
                yield symbol.name, None
            elif given or (series, NO_OTHERS) in subjects:
                is_bare = symbol.type.is_condition and all(answer == 1 for answer in given.values())
                rows = [[*map(_confirmed, domains, x.arguments), _plain(symbol, value)] for x, value in given.items()]
                yield symbol.name, [row[:-1] for row in rows] if is_bare else rows
                continue
        elif symbol in case.lists and case.lists[symbol] is None:
            yield symbol.name, None
        elif symbol in case.lists:
            names = {_confirmed(domains[0], x.arguments[0]): answer for x, answer in given.items()}
            yield symbol.name, list(names) if all(answer == 1 for answer in names.values()) else names
            continue
        for atom, answer in given.items():
            words = (Quoted(x) if _confirmed(d, x) != x else x for d, x in zip(domains, atom.arguments, strict=True))
            yield str(GroundAtom(atom.name, tuple(words))), _plain(symbol, answer)


def _as_it_was_run(book: Rulebase, taken: Taken) -> dict[str, Any]:
    """What a finished case left out took its default, or else was unknown."""
    answers, consultation = dict(taken.answers), taken.consultation
    while (question := consultation.question) and (asked := ask(consultation, question)).name not in answers:
        if asked.control == "value":
            answers[asked.name] = asked.default
        else:
            answers[asked.name] = [] if question.declaration and question.declaration.default is not None else None
        consultation = book.consult(answers)
    return answers


def _declarations(trace: Trace, otherwise: Model) -> Model:
    """Other rules are read only to learn the units and lists under which the answers were given."""
    with suppress(RuleError):
        return check([parse_file(source) for source in sources(trace)])
    return otherwise


def open_trace(book: Rulebase, body: bytes) -> Reply:
    trace, model = parse_trace(body, "this file"), book.model
    is_own = rules_hash(x.text for x in sources(trace)) == rules_hash(x.text for x in model.sources)
    case, faults = restore_case(model, trace, model if is_own else _declarations(trace, model))
    refuse_too_many_names(model, entries := dict(_entries(model, case)))
    taken = take(book, entries)
    warnings = [] if is_own else [_OTHER_RULES]
    warnings += [_EDITED] if "checksum" in trace and trace["checksum"] != checksum(trace) else []
    warnings += [f"Dropped an answer that does not fit: {fault}" for fault in (*faults, *taken.faults.values())]
    notices = [Notice(f"Opened a trace with {plural(len(taken.answers), 'answer')}.")]
    notices += [Notice(warning, "warning") for warning in warnings]
    is_whole = is_own and trace.get("finished", True)
    return json_reply(
        {
            "answers": _as_it_was_run(book, taken) if is_whole else taken.answers,
            "about": {key: note for key, note in trace.get("about", {}).items() if key.lower() != TIME},
            "notices": drawing.events(notices),
        }
    )
