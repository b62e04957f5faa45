"""An `Ask` as the controls of a form. They are drawn blank, and `controls.js` fills them in and reads them."""

import json
from html import escape
from typing import Any

from ...dialogue.events import Ask, Field
from ...explain.reports.markup import attribute, name, text
from ...language.types.units import with_unit

_MOST_TICKED = 12
_REMOVE = '<button type="button" class="link" data-do="remove">Remove</button>'


def as_attribute(value: Any) -> str:
    """A key or an answer as JSON, in which it comes back exactly, whatever characters it has."""
    return escape(json.dumps(value))


def _pick(answer: Any, label: str, kind: str = "pick") -> str:
    data = f'data-answer="{as_attribute(answer)}"'
    return f'<button type="button" class="{kind}" {data} aria-pressed="false">{name(label)}</button>'


def _entry(part: str, label: str, attributes: str = 'type="text"') -> str:
    return f'<input {attributes} data-part="{part}" aria-label="{attribute(label)}" spellcheck="false">'


def _unit(tag: str, unit: str) -> str:
    """It has what is written before and after a number, as in `£5` and `5 mg`."""
    before, _, after = with_unit("\0", unit).partition("\0")
    return f'<{tag} class="unit" data-around="{as_attribute([before, after])}">{attribute(unit)}</{tag}>'


def _number(field: Field, label: str) -> str:
    keypad = "numeric" if field.kind == "whole number" else "decimal"
    has_sign = field.range is None or field.range[0] < 0  # a phone's keypad has no minus
    entry = _entry("number", label, 'type="text"' if has_sign else f'type="text" inputmode="{keypad}"')
    if len(field.units) > 1:
        options = "".join(_unit("option", unit) for unit in field.units)
        return f'{entry}<select data-part="unit" aria-label="Unit">{options}</select>'
    return entry + "".join(_unit("span", unit) for unit in field.units)


def _date(label: str) -> str:
    day = _entry("day", label, 'type="date" min="1000-01-01" max="9999-12-31"')  # a picker takes `25` as the year 25
    return day + _entry("time", "Time, if it is known", 'type="time" step="any"')


def _words(field: Field) -> list[tuple[Any, str]]:
    """The answers that can be picked, each with its label."""
    if field.kind == "yes/no":
        return [(True, "Yes"), (False, "No")]
    return [(choice, choice.replace("_", " ")) for choice in field.choices]


def _degrees(field: Field, go: str) -> str:
    words = _words(field) if field.choices else [("", "Yes, to a degree of")]
    rows = "".join(
        f'<label class="line"><span>{name(label)}</span><input type="text" inputmode="decimal" data-part="degree" '
        f'data-of="{as_attribute(word)}"><span class="unit">%</span></label>'
        for word, label in words
    )
    return f'<details class="degrees"><summary>Not sure? Give a degree</summary>{rows}{go}</details>'


def _value(ask: Ask, field: Field, go: str) -> tuple[str, str]:
    unknown = _pick(None, "Don’t know", "pick quiet")
    if words := _words(field):
        other = ""
        if ask.takes_others:
            other = f'<label class="line"><span>Another</span>{_entry("word", "Another")}{go}</label>'
        picks, layout = "".join(_pick(*pair) for pair in words), "picks choices" if field.choices else "picks"
        return "words", f'<div class="{layout}">{picks}{unknown}</div>{other}{_degrees(field, go)}'
    if field.kind == "date":
        time = '<button type="button" class="link" data-do="time">Add a time</button>'
        entry = f'<div class="line untimed" data-cell="date">{_date(ask.label)}{time}</div>'
    else:
        entry = f'<div class="line" data-cell="number">{_number(field, ask.label)}</div>'
        entry += f'<p class="hint">{text(ask.prompt[:1].upper() + ask.prompt[1:])}</p>'
    return "single", f'{entry}<div class="buttons">{go}{unknown}</div>'


def _list_endings(go: str) -> str:
    return f'<div class="buttons">{go}{_pick([], "None")}{_pick(None, "Don’t know", "pick quiet")}</div>'


def _names(ask: Ask, identity: str, go: str) -> tuple[str, str]:
    if not ask.takes_others and len(ask.names) <= _MOST_TICKED:
        boxes = "".join(
            f'<label class="tick"><input type="checkbox" data-of="{as_attribute(word)}">{name(word)}</label>'
            for word in ask.names
        )
        return "ticks", f'<div class="picks choices">{boxes}</div>{_list_endings(go)}'
    options = "".join(f'<option value="{attribute(word)}">' for word in ask.names)
    entry = _entry("name", "A name to add", f'type="text" list="{identity}-names" autocapitalize="none"')
    return "names", (
        f'<ul class="items"></ul><template><li><span></span>{_REMOVE}</li></template>'
        f'<div class="line">{entry}<button type="button" data-do="add">Add</button></div>'
        f'<datalist id="{identity}-names">{options}</datalist>{_list_endings(go)}'
    )


def _series(ask: Ask, field: Field, go: str) -> tuple[str, str]:
    cells = [("date", _date(part)) if is_date else ("word", _entry("word", part)) for part, is_date in ask.columns]
    if field.choices:
        options = "".join(
            f'<option value="{attribute(word)}">{attribute(label)}</option>' for word, label in _words(field)
        )
        cells.append(("word", f'<select data-part="word" aria-label="Value"><option></option>{options}</select>'))
    elif field.kind == "date":
        cells.append(("date", _date("Value")))
    elif field.kind != "yes/no":
        cells.append(("number", _number(field, "Value")))
    captions = [*(part.capitalize() for part, _ in ask.columns), "Value"]
    row = "".join(
        f'<div class="line" data-cell="{kind}"><span class="hint">{name(caption)}</span>{cell}</div>'
        for caption, (kind, cell) in zip(captions, cells, strict=False)
    )
    return "series", (
        f'<ul class="items rows"></ul><template><li>{row}{_REMOVE}</li></template>'
        f'<p><button type="button" class="link" data-do="row">Add another</button></p>{_list_endings(go)}'
    )


def fieldset(ask: Ask, place: int, is_alone: bool) -> str:
    """A question that `is_alone` is a heading, and has its own button to go on."""
    identity, go = f"q{place}", '<button class="primary">Continue</button>' if is_alone else ""
    if ask.field is None:
        kind, controls = _names(ask, identity, go)
    else:
        kind, controls = _series(ask, ask.field, go) if ask.control == "series" else _value(ask, ask.field, go)
    legend = f'<h2 tabindex="-1">{name(ask.text)}</h2>' if is_alone else name(ask.text)
    notes, default = [ask.help] if ask.help else [], ""
    if ask.control == "value" and ask.default not in (None, "unknown"):
        default = f' data-default="{as_attribute(ask.default)}"'
        if kind == "words" or not is_alone:
            notes.append(f"{'By default' if is_alone else 'If left blank'}: {ask.default}.")
    hints = "".join(f'<p class="hint">{name(note)}</p>' for note in notes)
    return (
        f'<fieldset id="{identity}" data-name="{as_attribute(ask.name)}" data-kind="{kind}"{default}>'
        f"<legend>{legend}</legend>{hints}"
        f'<div class="fault" id="{identity}-fault" role="alert"></div>{controls}</fieldset>'
    )
