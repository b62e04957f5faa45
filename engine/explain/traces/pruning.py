"""The steps that a trace keeps: all but those that are 0 and concern a name that is not on the case's lists."""

from collections.abc import Sequence

from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend


def kept_steps(evaluation: Evaluation, prunes: bool = True) -> dict[Step, Sequence[Step]]:
    """Each with those of its operands that are kept, and after them."""
    case, values, domains = evaluation.case, evaluation.values, evaluation.plan.model.domains
    lists = (symbol for symbol, others in case.lists.items() if others == 0 and prunes)
    absent = {name for symbol in lists for name in case.members(domains[symbol.name, 0])}
    absent -= {name for atom in case.own_answers() for name in atom.arguments}

    def is_idle(step: Step) -> bool:
        if isinstance(step, st.Bindings):
            return all(map(is_idle, step.operands))
        is_instance = isinstance(step, st.Firing | st.Member) and not absent.isdisjoint(step.context.binding.values())
        return is_instance and not values[step.lanes[2]]

    def operands(step: Step) -> Sequence[Step]:
        return [operand for operand in step.operands if not is_idle(operand)] if absent else step.operands

    def is_silent(root: Step) -> bool:
        return prunes and isinstance(root, st.Belief) and bool(root.atom.arguments) and not operands(root)

    roots = (root for root in evaluation.plan.roots(values) if not is_silent(root))
    return {step: operands(step) for step in descend(roots, operands)}
