"""Explanations during a consultation: the steps that followed from an answer, and why a question is asked."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..inference.cases.case import Case
from ..inference.consulting.questions import Question
from ..inference.consulting.relevance import Relevance
from ..inference.evaluation import Evaluation
from ..inference.planning import steps as st
from ..inference.planning.steps import Step, descend
from ..language.model import Model
from ..language.syntax.formatter import format_conclusion, format_expression
from .explainer import Explainer
from .figures import graded, two_digits
from .firings import fired_lines
from .labels import label, listed_rules
from .lines import Explanation, Line
from .proof import Derived, Proof
from .reasons.wording import title
from .why_not import Holders, blocker

_MOST_BLOCKS = 14
_MOST_IDLE = 6
_MOST_LINKS = 12
_LONGEST_PREMISE = 200


def _finished(before: Evaluation, after: Evaluation) -> tuple[list[Step], set[Step]]:
    """The steps that were waiting for a question and now are not, operands first; and those that then have no user.

    A step that rests on `x is unknown` waits until x has been asked, like any other that x could move.
    """
    model, goals = after.plan.model, after.plan.roots()
    then, now = Relevance(model, before.values), Relevance(model, after.values)
    earlier = then.unknowns(goals)
    unasked = then.unasked(before.case.answers)
    waiting = [step for step in descend(goals, then.operands) if earlier[step] & unasked]
    later = now.unknowns(waiting)
    unasked = now.unasked(after.case.answers)
    done = [step for step in waiting if not later[step] & unasked]
    return done, set(done) - {operand for step in done for operand in step.operands}


def _announceable(explainer: Explainer) -> Iterator[Step]:
    """Every step but those that rest on `x is unknown` while x is yet to be asked."""
    early: set[Step] = set()
    for step in descend(explainer.evaluation.plan.roots()):
        unasked = isinstance(step, st.IsUnknown) and explainer.is_unasked(step.operands[0])
        if unasked or not (early.isdisjoint(step.operands) or explainer.is_closed(step)):
            early.add(step)
        else:
            yield step


def established(progress: Evaluation) -> list[Line]:
    """Each statement that has a value or some evidence, after those it rests on."""
    explainer = Explainer(progress)

    def is_known(step: Step) -> bool:
        if isinstance(step, st.About) and explainer.symbol(step).is_implied and explainer.symbol(step).role != "advice":
            return False
        if isinstance(step, st.NumberGoal | st.Let):
            return not math.isnan(explainer.value(step))
        return isinstance(step, st.Belief) and explainer.value(step) != 0

    def line(step: st.AtomStep) -> Line:
        name = explainer.advised(step.atom) if step.atom in progress.plan.advice else title(explainer.model, step.atom)
        if isinstance(step, st.Belief):
            certainty, low, high = (explainer.values[slot] for slot in step.degree)
            return Line(name, graded(certainty, low, high, two_digits))
        return Line(name, explainer.figure(step))

    return [line(step) for step in _announceable(explainer) if isinstance(step, st.AtomStep) and is_known(step)]


def steps_that_followed(before: Evaluation, after: Evaluation, full: bool = False) -> Explanation:
    """A line for each rule that the latest answer fired. In `full`, all that it decided, with the arithmetic."""
    if before.plan is not after.plan:  # the answer brought constants, or the plan was made again
        before = after.engine.evaluate(Case(before.case.answers, after.case.subjects), defaults=False)
    explainer = Explainer(after)
    done, unused = _finished(before, after)
    done = list(dict.fromkeys([*done, *_fired_in_passing(before, after)]))
    return Explanation(_in_full(explainer, done, unused) if full else fired_lines(explainer, done))


def _fired_in_passing(before: Evaluation, after: Evaluation) -> Iterator[Step]:
    """Every rule that an answer decided and fired, even if its conclusion was no longer waiting for it."""
    then, now = before.values, after.values
    for step in after.plan.steps.values():
        for rule in step.operands if isinstance(step, st.Belief) else ():
            for firing in rule.operands if isinstance(rule, st.Bindings) else [rule]:
                if now[firing.lanes[0]] > 0 and firing.is_closed(now) and not firing.is_closed(then):
                    yield firing


def _in_full(explainer: Explainer, done: Sequence[Step], unused: set[Step]) -> list[Line]:
    """From the memberships up to the conclusions, and then the rules that are out of play."""
    proof = Proof(explainer, depth=0)
    blocks: dict[object, Line] = {}
    idle: list[st.Firing] = []

    def draw(step: Step) -> Line:
        return proof.line(step, level=1, indent=1)

    for step in done:
        if isinstance(step, st.Firing) and explainer.own_rule(explainer.evaluation.plan.steps[step.atom]):
            continue
        if isinstance(step, st.Firing) and explainer.fires(step):
            key = step.clause, step.premise
            line = explainer.line(step)
            if key not in blocks:
                grounds = [draw(part) for part in (step.earlier, step.premise) if part]
                blocks[key] = Line(line.label, note=line.note, children=grounds)
            formulas = [draw(f)] if (f := step.formula) and isinstance(f, st.Formula) else []
            reason = explainer.strength(step)
            blocks[key].children.append(Line(f"so {explainer.concluded(step)}", line.figure, reason, children=formulas))
        elif isinstance(step, st.Firing):
            idle.append(step)
        elif isinstance(step, Derived):
            if _says_more(explainer, step):
                blocks[step] = explainer.line(step)
        elif step in unused and not isinstance(step, st.Input | st.Positive | st.Bindings | st.Unmatched | st.Earlier):
            # While its rule is still open, an `or` with one live part says no more than that part.
            live = [part for part in step.operands if explainer.value(part)] if isinstance(step, st.Or) else []
            line = draw(live[0] if len(live) == 1 and explainer.is_closed(step) else step)
            blocks.setdefault(str(line), line)
    if fired := {step for step in done if isinstance(step, st.Firing | st.Bindings) and explainer.fires(step)}:
        for step in _announceable(explainer):
            if isinstance(step, st.Belief) and not fired.isdisjoint(step.operands) and _says_more(explainer, step):
                blocks.setdefault(step, explainer.line(step))
    lines = list(blocks.values())
    if len(lines) > _MOST_BLOCKS + 1:
        kept = set(sorted(blocks, key=lambda key: isinstance(key, str))[:_MOST_BLOCKS])
        rest = Line("", reason=f"and {len(lines) - _MOST_BLOCKS:,} more steps; `how` shows them")
        lines = [*(line for key, line in blocks.items() if key in kept), rest]
    return [*lines, *_idle_lines(explainer, idle)]


def _idle_lines(explainer: Explainer, rules: Sequence[st.Firing]) -> Iterator[Line]:
    """The rules that an answer put out of play. Those that it did so for the same reason share a line."""
    undecided: dict[str, st.Firing] = {}
    reasons: dict[str, dict[str, st.Firing]] = defaultdict(dict)
    holders = Holders(explainer)
    for rule in rules:
        found = blocker(explainer, rule, holders)
        if found.cause == "unknown":
            undecided[found.rule] = rule
        else:
            cause = [] if found.cause == "false" and found.conditions else [found.cause + found.detail]
            reasons["; ".join([*cause, *map(Line.inline, found.conditions)])][found.rule] = rule
    lines = [Line(listed_rules(list(idle.values()), 4) + ":", reason=f" {reason}") for reason, idle in reasons.items()]
    if len(lines) > _MOST_IDLE + 1:
        lines[_MOST_IDLE:] = [Line("", reason=f"and {len(lines) - _MOST_IDLE:,} more; `why not` shows them")]
    if lines:
        yield Line("did not fire", children=lines)
    if undecided:
        yield Line("undecided:", reason=f" {listed_rules(list(undecided.values()))}")


def _says_more(explainer: Explainer, step: Step) -> bool:
    """Whether a statement's line adds to those of its rules."""
    if isinstance(step, st.Belief):
        return explainer.veto(step) is not None or sum(map(explainer.fires, step.operands)) > 1
    return explainer.is_closed(step) if not isinstance(step, st.Choice) else explainer.leader(step) is not None


def why(question: Question, progress: Evaluation) -> Explanation:
    """The chain of rules from a question up to its goal."""
    lines = _links(progress.plan.model, question.path)
    if len(lines) > _MOST_LINKS:
        lines[_MOST_LINKS - 3 : -2] = [Line("", reason=f"… through {len(lines) - _MOST_LINKS + 1:,} more rules …")]
    top = question.path[0]
    is_goal = isinstance(top, st.About) and top.atom in progress.plan.goals
    last = Line(label(top), reason=" is a goal." if is_goal else " is what you asked to prove.")
    if isinstance(top, st.About) and top.atom in progress.plan.advice:
        last = Line("", reason="That is advice which may have to be given.")
    elif top in progress.plan.applies.values():
        last = Line("", reason="That says whether a goal applies.")
    elif not is_goal and any(top in steps for steps in progress.plan.named.values()):
        last = Line(label(top), reason=" is shown in some advice.")
    return Explanation([Line(question.name, reason=" is needed by:"), *lines, last])


def _links(model: Model, path: Sequence[Step]) -> list[Line]:
    lines, conditions = [], {symbol.when for symbol in model.symbols.values()}
    for place, step in reversed(list(enumerate(path))):
        if isinstance(step, st.Let) and not model.symbols[step.atom.name].is_implied:
            lines.append(Line(f"let {step.atom}", reason=f" = {label(step.operands[0])}"))
        elif isinstance(step, st.NumberGoal) and step.operands and model.symbols[step.atom.name].has_formula:
            lines += [Line(str(step.atom), reason=f" = {label(x)}") for x in [step.operands[0].firing.formula] if x]
        elif isinstance(step, st.Firing) and model.symbols[step.atom.name].has_formula:
            continue
        elif isinstance(step, st.Firing) and step.premise and step.atom.name in conditions:
            lines.append(Line(str(step.atom), reason=f" when {label(step.premise)}"))
        elif isinstance(step, st.Firing | st.Unmatched):
            clause, binding = step.clause, step.context.binding if isinstance(step, st.Firing) else {}
            premise = f"if {format_expression(clause.premise, binding)} then " if clause.premise else ""
            if len(premise) > _LONGEST_PREMISE and isinstance(path[place + 1], st.And):
                premise = f"if … and ({label(path[place + 2])}) and … then "
            conclusions = [step.conclusion] if isinstance(step, st.Firing) else clause.conclusions
            plain = (replace(c, cf=None) if c.factor == 1 else c for c in conclusions)
            text = premise + " and ".join(format_conclusion(conclusion, binding) for conclusion in plain)
            mark = "if it matches, the rules after it are held back" if isinstance(step, st.Unmatched) else ""
            note = f"“{clause.written.because}”" if clause.written.because else ""
            lines.append(Line(f"{clause.label}:", reason=f" {text}", mark=mark, note=note))
    return lines
