"""What was edited between two rulebases. Layout, comments, letter case and the spelling of numbers do not count."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias

from ...calculus.degrees import HEDGES
from ...language.checking.clauses import FORMULA, WHEN
from ...language.model import Clause, Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_conclusion, format_expression, format_statement
from ...language.syntax.words import fold, number_text, quote

Key: TypeAlias = tuple[str, ...]
"""A kind of thing and its folded name. What has no name goes by what it concludes."""
_TEXT_OPTIONS = "label", "help", "ask", "unit"
_SHOWN_OTHERWISE = (
    *("name", "role", "kind", "source", "at", "patterns", "values", "range", "terms"),
    *("aliases", "units", "has_formula", "when", "is_implied"),
)
_OPTIONS = {field.name: field.default for field in fields(Symbol) if field.name not in _SHOWN_OTHERWISE}


class _Item(NamedTuple):
    label: str
    text: str
    meaning: object
    """Equal if the two work alike."""
    wording: object = None
    """What only people read."""
    heading: str = ""
    """That of a rule's decision list."""


class Edit(NamedTuple):
    verb: str
    label: str
    old: str = ""
    new: str = ""


def _options(symbol: Symbol) -> Iterator[s.Option]:
    for name, usual in _OPTIONS.items():
        if (value := getattr(symbol, name)) == usual:
            continue
        if name in _TEXT_OPTIONS:
            others = (s.OtherUnit(unit, "*", factor) for unit, factor in symbol.units if name == "unit")
            yield s.Option(name, value, tuple(others))
        else:
            yield s.Option(
                name, s.Word(value) if isinstance(value, str) else None if value is True else s.Number(value)
            )


def _declaration(symbol: Symbol, formula: s.Expression | None, when: s.Expression | None) -> _Item:
    assert symbol.role != "advice"
    options, heads = tuple(_options(symbol)), [s.Ref(symbol.name, pattern) for pattern in symbol.patterns]
    if symbol.role == "let":
        assert formula
        text = format_statement(s.Let(heads[0], formula, options))
    else:
        aliases = tuple((s.Word(alias), s.Word(value)) for alias, value in symbol.aliases)
        kind = s.Type(symbol.kind, tuple(map(s.Word, symbol.values)), symbol.range, aliases)
        text = "\n".join(format_statement(s.Declaration(symbol.role, x, kind, options, formula, when)) for x in heads)
    wording = [getattr(symbol, name) for name in _TEXT_OPTIONS], symbol.units
    return _Item(f"{symbol.role} {symbol.name}", text, fold(text), wording)


def _needs_declaring(symbol: Symbol) -> bool:
    """False if concluding the name declares just the same. Constants and repeated variables in its arguments count."""
    variables = {fold(word.name) for word in symbol.patterns[0] if isinstance(word, s.Variable)}
    is_general = len(symbol.patterns) == 1 and len(variables) == symbol.arity
    return (
        not is_general
        or symbol.role != "infer"
        or not symbol.type.is_condition
        or bool(symbol.when)
        or any(_options(symbol))
    )


def _claims(clause: Clause) -> Sequence[s.Conclusion]:
    """Its conclusions, without those that an `exclusive` goal adds."""
    return clause.conclusions[: len(clause.written.conclusions)]


def _body(clause: Clause) -> str:
    def text(conclusion: s.Conclusion) -> str:
        factor = conclusion.cf and s.Number(float(f"{conclusion.cf.value:.14g}"))
        return fold(format_conclusion(replace(conclusion, cf=factor)))

    # The order of conclusions matters only between formulas for one name, where it can break a tie.
    ordered = sorted(_claims(clause), key=lambda c: fold(c.subject.name) if c.formula else text(c))
    conclusions = map(text, ordered)
    return fold(f"{format_expression(clause.premise) if clause.premise else ''} then {' and '.join(conclusions)}")


class Inventory:
    """Everything in a rulebase that an edit can touch."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.items: dict[Key, _Item] = dict(self._settings())
        self.keys: dict[Clause, Key] = {}
        self._declaring = {x.conclusions[0].subject.name: x for x in model.written if x.label in (FORMULA, WHEN)}
        for symbol in model.symbols.values():
            self.items.update(() if symbol.is_implied else self._symbol(symbol))
        seen: Counter[Key] = Counter()

        def numbered(*key: str) -> Key:
            seen[key] += 1
            return *key, str(seen[key])

        for clause in (clause for clause in model.clauses if clause.label not in (FORMULA, WHEN)):
            claims = " and ".join(
                format_conclusion(replace(c, formula=None, cf=None, stance="")) for c in _claims(clause)
            )
            named = (format_conclusion(s.Conclusion(c.subject, sentence=c.sentence)) for c in _claims(clause))
            subjects = " and ".join(dict.fromkeys(named))
            unnamed = f"fact {claims}" if clause.is_fact else f"otherwise of {subjects}"
            label = clause.label if clause.written.name else unnamed
            self.keys[clause] = key = numbered("rule", fold(label))
            rules, _ = model.places.get(clause, (None, 0))
            heading = (
                "" if rules is None else "first match skipping unknown" if rules.skipping_unknown else "first match"
            )
            text = format_statement(clause.written, in_list=bool(rules))
            wording = clause.written.because, sorted(c.sentence.text for c in clause.conclusions if c.sentence)
            self.items[key] = _Item(label, text, (_body(clause), heading), wording, heading)
        for _, test in model.tests:
            text = format_statement(test)
            self.items[numbered("test", test.title)] = _Item(f'test "{test.title}"', text, fold(text))

    def _settings(self) -> Iterator[tuple[Key, _Item]]:
        model = self.model
        if model.title is not None:
            yield ("title",), _Item("title", format_statement(s.Title(model.title)), None, model.title)
        settings = {"threshold": number_text(model.threshold), "and": model.conjunction, "or": model.disjunction}
        order = f"set order = {'declared' if model.asks_in_order else 'best'}"
        yield ("set", "order"), _Item("set order", order, None, order)
        for name, note in (("version", model.version), ("source", model.citation)):
            if note is not None:
                yield ("set", name), _Item(f"set {name}", f"set {name} = {quote(note)}", None, note)
        for name, value in settings.items():
            yield ("set", name), _Item(f"set {name}", f"set {name} = {value}", value)
        for name in sorted(model.hedges.keys() - HEDGES.keys()):
            text = format_statement(s.Hedge(s.Word(name), model.hedges[name].power, model.hedges[name].kind))
            yield ("hedge", name), _Item(f"hedge {name}", text, text)

    def _symbol(self, symbol: Symbol) -> Iterator[tuple[Key, _Item]]:
        name = fold(symbol.name)
        stated, condition = (self._declaring.get(x or "") for x in (symbol.name, symbol.when))
        self.keys |= {clause: ("name", name) for clause in (stated, condition) if clause}
        if definition := self.model.formulas.get(symbol.name):
            yield ("name", name), _declaration(symbol, definition.expression, None)
        elif _needs_declaring(symbol):
            formula, when = stated.conclusions[0].formula if stated else None, condition.premise if condition else None
            yield ("name", name), _declaration(symbol, formula, when)
        for term, shape in symbol.terms.items():
            text = format_statement(s.Term(s.Word(term), s.Word(shape.kind), shape.parameters)).lstrip()
            yield ("term", name, fold(term)), _Item(f"term {term} of {symbol.name}", text, shape)

    def lists(self) -> list[list[Key]]:
        return [[self.keys[clause] for clause in rules.clauses] for rules in self.model.lists]


def _moved(before: Sequence[Sequence[Key]], after: Sequence[Sequence[Key]]) -> set[Key]:
    """The listed rules that are no longer in the same list, or in the same order within it."""
    homes = {key: index for index, keys in enumerate(before) for key in keys}
    moved: set[Key] = set()
    claimed: set[int] = set()
    for keys in after:
        kept = [key for key in keys if key in homes]
        moved.update(kept)
        for home, _ in Counter(homes[key] for key in kept if homes[key] not in claimed).most_common(1):
            claimed.add(home)
            for start, _, size in SequenceMatcher(None, kept, before[home], autojunk=False).get_matching_blocks():
                moved.difference_update(kept[start : start + size])
    return moved


class Edits:
    def __init__(self, old: Model, new: Model) -> None:
        self.old, self.new = Inventory(old), Inventory(new)
        self.renamed = self._pair_renamed()
        """From a rule's old key to its new one."""
        before = {self.renamed.get(key, key): item for key, item in self.old.items.items()}
        lists = [[self.renamed.get(key, key) for key in keys] for keys in self.old.lists()]
        moved = _moved(lists, self.new.lists())
        self.by_key: dict[Key, Edit] = {}
        self.meaningful: set[Key] = set()
        """The edits that could change a conclusion."""
        for key, item in self.new.items.items():
            was = before.pop(key, None)
            if item.meaning is not None and (was is None or was.meaning != item.meaning or key in moved):
                self.meaningful.add(key)
            if edit := self._edit(was, item, key in moved, key not in self.old.items):
                self.by_key[key] = edit
        self.by_key.update((key, Edit("removed", item.label, item.text)) for key, item in before.items())
        self.meaningful.update(key for key, item in before.items() if item.meaning is not None)

    def _pair_renamed(self) -> dict[Key, Key]:
        gone: dict[object, list[Key]] = defaultdict(list)
        for key in reversed(self.old.keys.values()):
            if key[0] == "rule" and key not in self.new.items:
                gone[self.old.items[key].meaning].append(key)
        added = (key for key in self.new.keys.values() if key[0] == "rule" and key not in self.old.items)
        fresh = ((key, self.new.items[key].meaning) for key in added)
        return {gone[meaning].pop(): key for key, meaning in fresh if gone[meaning]}

    def _edit(self, old: _Item | None, new: _Item, moved: bool, renamed: bool) -> Edit | None:
        if old is None:
            return Edit("added", new.label, new=new.text)
        if old.meaning != new.meaning or old.wording != new.wording:
            if old.heading != new.heading:
                texts = (f"{item.heading} …\n{item.text}" if item.heading else item.text for item in (old, new))
                return Edit("changed", new.label, *texts)
            return Edit("changed and moved" if moved else "changed", new.label, old.text, new.text)
        if renamed:
            return Edit("renamed and moved" if moved else "renamed", f"{old.label} to {new.label}")
        return Edit("moved", f"{new.label}, in the order of its `first match`") if moved else None
