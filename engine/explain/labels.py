"""What each step is called, and where it is written. Traces store both."""

from ..errors import Source
from ..inference.planning.steps import Step, firing_of
from ..language.model import Model
from ..language.syntax import tree as s
from ..language.syntax.formatter import format_expression


def label(step: Step) -> str:
    """The statement or condition that a step decides, or the rule that it applies."""
    match step.kind:
        case "rule" | "bindings":
            return firing_of(step).clause.label
        case "unmatched":
            return f"not {step.detail.label}"
        case "unnamed":
            return str(step.statement)
        case "earlier":
            return f"no rule up to {step.operands[-1].detail.label}"
    if step.node is not None and step.context:
        return format_expression(step.node, step.context.binding)
    return str(step.statement)


def concluded(rule: Step) -> str:
    """What a rule's step concludes: `ward is acute`, `not sepsis`, `tip is low` or `dose = 2 * weight`."""
    firing = firing_of(rule)
    conclusion, text = firing.conclusion, str(rule.statement)
    if firing.formula:
        return f"{text} = {label(firing.formula)}"
    if isinstance(conclusion.value, s.Word) and rule.statement and rule.statement.value is None:
        return f"{text} is {conclusion.value.text}"
    return f"{conclusion.stance} {text}".lstrip()


def position(model: Model, step: Step) -> tuple[Source, int]:
    while step.kind in ("earlier", "bindings"):
        step = step.operands[-1]
    if step.kind in ("rule", "unmatched"):
        clause = step.detail.clause if step.kind == "rule" else step.detail
        return clause.source, clause.written.at
    if step.node is not None and step.context:
        return step.context.source, step.node.at
    assert step.statement
    symbol = model.symbols[step.statement.name]
    return symbol.source, symbol.at
