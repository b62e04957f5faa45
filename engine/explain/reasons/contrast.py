"""Why one conclusion and not another: the findings that separate the two, and what held the other back."""

from ...errors import InputError
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ..explainer import Explainer
from ..lines import Explanation, Line
from ..why_not import why_not
from .findings import findings
from .overview import joined
from .wording import title, two_digits

_MOST_FINDINGS = 8
_MOST_BLOCKERS = 4


def _in_full(evaluation: Evaluation, text: str, other: str) -> str:
    """A bare value, such as `acute`, as a statement about the choice that has it."""
    model = evaluation.engine.model
    try:
        atom = evaluation.atom(text)
    except InputError:
        choices = [str(goal) for goal in evaluation.plan.goals if model.symbols[goal.name].spelt(text.strip())]
        alike = [name for name in choices if other.casefold().startswith(name.casefold())]
        alike = alike or [name for name in choices if model.symbols[evaluation.atom(name).name].spelt(other.strip())]
        if len(found := alike or choices) > 1:
            advice = f"write `{found[0]} is {text.strip()}`"
            raise InputError(f"several goals have the value `{text.strip()}`", advice, code="ambiguous-name") from None
        if not found:
            raise
        atom = evaluation.atom(f"{found[0]} is {text}")
    leader = evaluation.value(str(atom)) if model.symbols[atom.name].values and atom.value is None else None
    return str(atom._replace(value=leader) if isinstance(leader, str) else atom)


def contrast(evaluation: Evaluation, statement: str, other: str) -> Explanation:
    first, second = _in_full(evaluation, statement, other), _in_full(evaluation, other, statement)
    found = findings(evaluation, first, second)
    names = [title(evaluation.engine.model, evaluation.atom(text)) for text in (first, second)]
    certainties = [evaluation.certainty(text) for text in (first, second)]
    ours, theirs = (f"{name} ({two_digits(x)})" for name, x in zip(names, certainties, strict=True))
    lead = certainties[0] - certainties[1]
    heading = f"{ours} {'leads' if lead > 0 else 'is behind'} {theirs} by {two_digits(abs(lead))}"
    sides = [x for x in found if x.effect > 0], [x for x in found if x.effect < 0]
    lines = [
        Line(f"for {name}:", reason=f" {joined([x._replace(effect=abs(x.effect)) for x in side], _MOST_FINDINGS)}")
        for name, side in zip(names, sides, strict=True)
        if side
    ]
    if not found:
        lines.append(Line("", reason="no answer separates them"))
    if abs(start := lead - sum(finding.effect for finding in found)) >= 0.005:
        lines.append(Line("", reason=f"with no answers, {names[start < 0]} leads by {two_digits(abs(start))}"))
    holder, step = evaluation.locate(second)
    if isinstance(step, st.Belief):
        blocked = [blocker.line() for blocker in why_not(Explainer(holder), step).blockers if blocker.cause != "fired"]
        if len(blocked) > _MOST_BLOCKERS + 1:
            blocked[_MOST_BLOCKERS:] = [Line("", reason=f"`why not` shows {len(blocked) - _MOST_BLOCKERS:,} more")]
        if blocked:
            lines.append(Line(f"what holds back {names[1]}:", children=blocked))
    return Explanation(
        [Line("", reason=heading if abs(lead) > 1e-12 else f"{ours} ties with {theirs}", children=lines)]
    )
