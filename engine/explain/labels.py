"""What each step is called, and where it is written. Traces store both."""

from collections.abc import Sequence
from typing import assert_never

from ..errors import Source
from ..inference.planning import steps as st
from ..inference.planning.steps import Step
from ..language.model import Model
from ..language.syntax import tree as s
from ..language.syntax.formatter import format_expression
from ..phrases import listed

_LONGEST_CONDITION = 100


def label(step: Step) -> str:
    """The statement or condition that a step decides, or the rule that it applies."""
    match step:
        case st.Firing() | st.Bindings():
            return step.firing.clause.label
        case st.Unmatched():
            return f"not {step.clause.label}"
        case st.Earlier():
            return f"no rule up to {step.operands[1].clause.label}"
        case st.About() | st.Unnamed():
            return str(step.atom)
        case st.Written():
            return format_expression(step.node, step.context.binding)
        case _:
            assert_never(step)


def shortened(step: st.And | st.Or | st.In | st.AtLeast | st.Xor | st.Earlier) -> str:
    """A condition as it is written or, if that is long, the names that it reads."""
    if isinstance(step, st.Earlier):
        return "no earlier rule matches"
    if len(text := label(step)) <= _LONGEST_CONDITION:
        return text
    names = listed(list(dict.fromkeys(node.name for node in s.walk(step.node) if isinstance(node, s.Ref))), 3)
    if isinstance(step, st.AtLeast):
        return f"at least {int(step.node.count)} of {len(step.operands):,} conditions on {names}"
    word = "all" if isinstance(step, st.And) else "one" if isinstance(step, st.Xor) else "any"
    return f"{word} of {len(step.operands):,} conditions on {names}"


def _constants(rule: st.RuleStep) -> str:
    if isinstance(rule, st.Bindings) or not (rule.premise and rule.context.binding):
        return ""
    return f" ({', '.join(f'?{name} = {word}' for name, word in rule.context.binding.items())})"


def rule_name(rule: st.RuleStep) -> str:
    """Its label, with the constants of one instance: `rule clash (?a = warfarin)`."""
    return label(rule) + _constants(rule)


def listed_rules(rules: Sequence[st.RuleStep], most: int = 6) -> str:
    """`rule a`, `rules a, b and c`, or `rule a and otherwise`."""
    names = [name.text + _constants(rule) for rule in rules if (name := rule.firing.clause.written.name)]
    return f"rules {listed(names, most)}" if 1 < len(names) == len(rules) else listed([*map(rule_name, rules)], most)


def described(conclusion: s.Conclusion, term: s.Word) -> str:
    """A term with all that qualifies it: `not very small`."""
    return " ".join([*(["not"] if conclusion.negated else []), *(hedge.text for hedge in conclusion.hedges), term.text])


def concluded(rule: st.RuleStep) -> str:
    """What a rule's step concludes: `ward is acute`, `not sepsis`, `tip is low` or `dose = 2 * weight`."""
    conclusion = rule.firing.conclusion
    if (sentence := conclusion.sentence) is not None:
        return f"advise {'urgent ' if sentence.urgent else ''}“{sentence.text}”"
    if rule.firing.formula:
        return f"{rule.atom} = {label(rule.firing.formula)}"
    if isinstance(conclusion.value, s.Word) and rule.atom.value is None:
        return f"{rule.atom} is {described(conclusion, conclusion.value)}"
    return f"{conclusion.stance} {rule.atom}".lstrip()


def position(model: Model, step: Step) -> tuple[Source, int]:
    match step:
        case st.Earlier() | st.Bindings():
            return position(model, step.operands[-1])
        case st.Firing() | st.Unmatched():
            return step.clause.source, step.clause.written.at
        case st.Written():
            return step.context.source, step.node.at
        case st.About():
            return model.symbols[step.atom.name].source, model.symbols[step.atom.name].at
        case _:
            assert_never(step)
