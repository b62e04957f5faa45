"""From parsed files to a `Model`, or to a `RuleError` that holds every mistake in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from types import MappingProxyType
from typing import assert_never

from ...calculus.shapes import Shape
from ...errors import RuleError
from ..model import Model, Symbol
from ..syntax import tree as s
from ..syntax.files import ParsedFile, table_paths
from ..syntax.words import fold
from ..types.yes_no import YesNo
from . import dates, declarations
from .body import Body
from .clauses import (
    check_scale,
)
from .cycles import find_cycles
from .scope import Scope


def _rules(file: ParsedFile) -> Iterator[s.Rule]:
    for statement in file.statements:
        if isinstance(statement, s.Rule):
            yield statement
        elif isinstance(statement, s.FirstMatch):
            yield from statement.rules


def declare_names(scope: Scope, files: Sequence[ParsedFile]) -> None:
    terms: dict[str, dict[str, Shape]] = defaultdict(dict)
    settings: dict[str, str] = {}
    for file in files:
        scope.source = file.source
        scope.incomplete |= bool(file.problems) and not file.statements
        owner: Symbol | None = None
        owner_at_fault = False
        for statement in file.statements:
            match statement:
                case s.Term() if owner_at_fault:
                    scope.doubtful.add(fold(statement.name.text))
                case s.Term():
                    declarations.declare_term(scope, statement, owner, terms[fold(owner.name)] if owner else {})
                case s.Broken():
                    scope.incomplete |= statement.keyword == "include"
                    words = statement.words
                    scope.doubtful.update(words[words.index("then") :] if "then" in words else words)
                    owner_at_fault |= statement.keyword != "term"
                case s.Declaration():
                    owner_at_fault = (owner := declarations.declare(scope, statement)) is None
                case s.Let():
                    owner_at_fault = (owner := declarations.declare_let(scope, statement)) is None
                case s.Hedge():
                    declarations.declare_hedge(scope, statement)
                    owner, owner_at_fault = None, False
                case s.Setting():
                    declarations.apply_setting(scope, statement, settings)
                    owner, owner_at_fault = None, False
                case s.Title() | s.Include() | s.Rule() | s.FactTable() | s.FirstMatch() | s.Test():
                    owner, owner_at_fault = None, False
                case _:
                    assert_never(statement)
    for name, shapes in terms.items():
        scope.symbols[name] = replace(scope.symbols[name], terms=MappingProxyType(shapes))
    lets = [node for file in files for node in file.statements if isinstance(node, s.Let)]
    scope.lets = {fold(node.subject.name): node.formula for node in lets}
    dates.type_lets(scope, lets)
    # Concluding a yes/no declares it.
    for file in files:
        for ref in (node.subject for node in file.statements if isinstance(node, s.FactTable)):
            names = (x.name if isinstance(x, s.Variable) else f"x{i + 1}" for i, x in enumerate(ref.arguments))
            symbol = Symbol(ref.name, "infer", YesNo.kind, file.source, ref.at, (tuple(map(s.Variable, names)),))
            scope.symbols.setdefault(fold(ref.name), symbol)
    for file in files:
        for conclusion in (conclusion for rule in _rules(file) for conclusion in rule.conclusions):
            ref, value = conclusion.subject, conclusion.value
            plain = not conclusion.formula and (
                not value or (isinstance(value, s.Word) and fold(value.text) in YesNo.words)
            )
            if plain and fold(ref.name) not in scope.symbols and not conclusion.sentence:
                pattern = tuple(s.Variable(f"x{index + 1}") for index in range(len(ref.arguments)))
                scope.symbols[fold(ref.name)] = Symbol(ref.name, "infer", YesNo.kind, file.source, ref.at, (pattern,))


def check(files: Sequence[ParsedFile]) -> Model:
    """Check the files of one rulebase, the main one last."""
    scope = Scope(files[-1].source)
    declare_names(scope, files)
    body = Body(scope)
    for index, file in enumerate(files):
        scope.source, paths = file.source, table_paths(file)
        tables = dict(zip(paths, (x.source for x in files[max(0, index - len(paths)) : index]), strict=False))
        check_scale(scope, list(_rules(file)))
        for statement in file.statements:
            body.add(statement, tables)
    body.check_number_goals()
    domains = body.check_domains()
    opposed = (x.clauses for x in body.tables if any(cf < 0 for _, cf, _ in x.groups))
    cyclic = find_cycles(scope, [*body.clauses, *chain.from_iterable(opposed)], body.lists, body.formulas)
    if problems := [problem for file in files for problem in file.problems] + scope.problems:
        order = {file.source.file: index for index, file in enumerate(files)}
        raise RuleError(sorted(set(problems), key=lambda p: (order[p.file], p.line, p.column, p.message)))
    statements = [(file.source, statement) for file in files for statement in file.statements]
    return Model(
        title=next((node.text for _, node in reversed(statements) if isinstance(node, s.Title)), None),
        sources=tuple(file.source for file in files),
        symbols=MappingProxyType({symbol.name: symbol for symbol in scope.symbols.values()}),
        formulas=body.formulas,
        written=tuple(body.clauses),
        tables=tuple(body.tables),
        lists=tuple(body.lists),
        cyclic=cyclic,
        domains=domains,
        spellings=scope.spellings,
        hedges=scope.hedges,
        threshold=float(scope.settings["threshold"]),
        conjunction=scope.settings["and"],
        disjunction=scope.settings["or"],
        tests=tuple((source, node) for source, node in statements if isinstance(node, s.Test)),
        advice={symbol.name: sentence for symbol, sentence in scope.advice.values()},
        asks_in_order=scope.settings["order"] == "declared",
        version=scope.settings["version"] or None,
        citation=scope.settings["source"] or None,
    )
