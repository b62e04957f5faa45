"""The rulebase itself, for those who sign it off: what it asks, what it concludes, and each rule with its reason."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape

from ...explain.plots import terms_plot
from ...explain.reports import drawings, markup
from ...explain.reports.blocks import Table
from ...explain.reports.markup import name, text
from ...explain.traces.document import rules_hash
from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.files import parse_file
from ...language.syntax.formatter import format_statement
from ...phrases import plural
from ...rulebase import Rulebase
from ..messages import Reply, html_reply

_MOST_FACTS = 500


def _accepts(symbol: Symbol) -> str:
    default = symbol.default if symbol.reads_clock else symbol.type.text(symbol.default_answer)
    notes = [f"by default {default}" if symbol.default is not None else "", "always asked" if symbol.always else ""]
    return "; ".join(filter(None, [symbol.type.prompt, *notes]))


def _inputs(model: Model) -> str:
    rows = [(x.name, x.label or "", x.ask or "", _accepts(x), x.help or "") for x in model.with_role("input")]
    return markup.table(Table(("Input", "Label", "Question", "Answer", "Help"), [*rows])) if rows else ""


def _code(statement: s.Statement, in_list: bool = False) -> str:
    return f"<pre>{escape(format_statement(statement, in_list))}</pre>"


def _rule(rule: s.Rule, in_list: bool = False) -> str:
    because = f'<p class="because"><b>Because:</b> {name(rule.because)}</p>' if rule.because else ""
    return f'<div class="rule">{_code(replace(rule, because=None), in_list)}{because}</div>'


def _rules(statements: Sequence[s.Statement]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, s.Rule):
            yield _rule(statement)
        elif isinstance(statement, s.FirstMatch):
            heading = escape(format_statement(statement).partition("\n")[0])
            rules = "".join(_rule(rule, in_list=True) for rule in statement.rules)
            yield f'<div class="first-match"><pre>{heading}</pre>{rules}<pre>end</pre></div>'


def _tables(model: Model) -> Iterator[str]:
    for source in dict.fromkeys(table.text.source for table in model.tables):
        lines = source.text.splitlines()
        note = f", of which these are the first {_MOST_FACTS}" if len(lines) > _MOST_FACTS else ""
        heading = f"{name(os.path.basename(source.file))}: {plural(len(lines), 'line')}{note}"
        shown = escape("\n".join(lines[:_MOST_FACTS]))
        yield f"<details><summary>{heading}</summary><pre>{shown}</pre></details>"


def contents(book: Rulebase, _: bytes) -> Reply:
    model = book.model
    statements = [statement for source in model.sources for statement in parse_file(source).statements]
    declared = [x for x in statements if isinstance(x, s.Declaration)]
    placed = s.Declaration | s.Rule | s.FirstMatch | s.Test | s.Term | s.FactTable | s.Let
    sections = {
        "Inputs": _inputs(model),
        "Goals": "".join(_code(x) for x in declared if x.role == "goal"),
        "Terms": "".join(drawings.figure(terms_plot(x)) for x in model.symbols.values() if x.terms),
        "Definitions": "".join(
            _code(x) for x in statements if isinstance(x, s.Let) or (isinstance(x, s.Declaration) and x.role == "infer")
        ),
        "Rules": "".join(_rules(statements)),
        "Tables": "".join([*(_code(x) for x in statements if isinstance(x, s.FactTable)), *_tables(model)]),
        "Settings": "".join(_code(x) for x in statements if not isinstance(x, placed)),
        "Tests": "".join(_code(x) for x in statements if isinstance(x, s.Test)),
    }
    facts = {
        "Version": model.version or "not stated",
        "Source": model.citation or "not stated",
        "Files": ", ".join(os.path.basename(source.file) for source in model.sources),
        "SHA-256": rules_hash(source.text for source in model.sources),
    }
    filled = {heading: body for heading, body in sections.items() if body}
    about = "".join(f"<dt>{key}</dt><dd>{text(value)}</dd>" for key, value in facts.items())
    links = " ".join(f'<a href="#{heading.lower()}">{heading}</a>' for heading in filled)
    body = "".join(f'<section id="{x.lower()}"><h2>{x}</h2>{content}</section>' for x, content in filled.items())
    return html_reply(f'<dl class="grounds">{about}</dl><nav aria-label="Contents">{links}</nav>{body}')
