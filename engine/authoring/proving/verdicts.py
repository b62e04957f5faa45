"""Deciding a claim: a proof that no case breaks it, a case that does, or neither.

A proof is over a plan that can do all that any case can. A case is believed only once it has failed as a test.
"""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice, product
from typing import Literal

from ...errors import InputError, RuleError
from ...inference.atoms import Binding, GroundAtom
from ...inference.cases.series import series_of
from ...inference.cases.subjects import Subjects, own_domains
from ...inference.grounding.facts import Facts
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ...language.types.value_type import Answer
from ...rulebase import Rulebase
from ..checks.boxes import Budget, OutOfBudget
from ..testing.claims import Claim, growing_domains, new_names
from ..testing.expectations import case_of, judge
from ..testing.recording import empty_lists, givens
from ..testing.sentences import sentence_of
from .answers import EVERY, FINE, FINEST, NEAR, PLAIN, Grain
from .search import Search, may_be_solved
from .trials import HOLDS, Obligation, Trial

_STEPS_FOR_ANY = 300_000
"""How much work a proof may take, and the search for a case as much again. It is not time, so every machine agrees."""
_STEPS_FOR_A_RULE = 30
_STEPS_FOR_A_ROW = 4
_FIRST_TRY = 10
"""A proof is first given so small a part of its steps, since a case that breaks the claim would make it futile."""
_LIST_LENGTHS = 0, 1, 2, 3, 6, 12, 60
_LONG_LISTS = 3
_FEWEST_BY_CHANCE = 10
_INSTRUCTIONS_FOR_A_STEP = 10
_MOST_DROPPED = 40


@dataclass(frozen=True)
class Verdict:
    kind: Literal["proved", "broken", "not proved", "never met"]
    """`never met` is a proof that no case meets the condition."""
    tried: int = 0
    """How many cases were run in the search for one that breaks the claim."""
    case: s.Test | None = None
    """One that breaks it, as a test that fails."""
    is_met: bool = True
    """Whether a case was found that meets the condition."""


def _bound(node: s.Expectation, binding: Binding) -> s.Expectation:
    """With its variables filled in."""
    if node.advice:
        pieces = [x if isinstance(x, str) else binding.get(fold(x.name), x) for x in node.advice.pieces]
        return replace(node, advice=sentence_of(pieces, node.advice.urgent))
    words = (s.Word(binding[x.name]) if isinstance(x, s.Variable) else x for x in node.subject.arguments)
    return replace(node, subject=replace(node.subject, arguments=tuple(words)))


class _Prover:
    def __init__(self, book: Rulebase, claim: Claim, graded: frozenset[str] | None = None) -> None:
        """With `graded`, only those inputs are answered by degree, and a choice has one value."""
        self.book, self.claim, self.model, self._graded = book, claim, claim.model, graded
        self.tried = 0
        self._facts, self._growing = Facts(claim.model), growing_domains(claim.model)

    @cached_property
    def _with_condition(self) -> Rulebase:
        return Rulebase(self.model)

    def _trial(self, stand_ins: Subjects, grain: Grain, budget: Budget, bound: Set[str] = frozenset()) -> Trial:
        if self._graded is not None and grain.by_degree:
            grain = grain._replace(by_degree=False, graded=self._graded, several=False)
        return Trial(self.claim, self._facts, stand_ins, grain, budget, bound)

    def _obligations_for_all(self, is_breach: bool, budget: Budget) -> Iterator[Obligation]:
        """A variable may stand for a subject that nobody names, so a stand-in is that one, and the rest are others."""
        domains = (self.model.domains[self.claim.head.name, index] for index in range(len(self.claim.variables)))
        wanted = Counter(domain for domain in domains if domain in self._growing)
        for numbers in product(*(range(most + 1) for most in wanted.values())):
            named = [(d, x) for d, n in zip(wanted, numbers, strict=True) for x in islice(new_names(self.model, d), n)]
            subjects = *named, *((domain, domain.unnamed) for domain in self._growing)
            yield from self._trial(subjects, EVERY, budget, {name for _, name in named}).obligations(is_breach)

    def is_impossible(self, is_breach: bool, budget: Budget) -> bool | None:
        """Whether no case at all breaks the claim, or meets its condition. None if the steps ran out."""
        try:
            for obligation in self._obligations_for_all(is_breach, budget):
                if obligation.trial.planner.is_partial:
                    return False
                if (system := obligation.system(budget=budget)) is None:
                    continue
                shares = obligation.trial.planner.one_value_each(obligation.inputs)
                if may_be_solved(obligation.system(shares, budget=budget) if shares else system, budget):
                    return False
        except OutOfBudget:
            return None
        except RuleError:  # with the others, the rulebase is past a limit
            return False
        return True

    def _settings(self) -> list[tuple[Grain, Subjects]]:
        """The simplest cases come first: plain answers and short lists."""
        named = {name for _, name in self.claim.subjects}
        compared = tuple((d, x) for d in self._growing for x in d.compared if x not in named and x not in d.members)
        lists = [
            tuple((domain, name) for domain in self._growing for name in islice(new_names(self.model, domain), length))
            for length in _LIST_LENGTHS
        ]
        lists[2:2] = [compared, compared + lists[1]] if compared else []
        grains = [NEAR, PLAIN] if any(domain.dates for domain in self._growing) else [PLAIN]
        grains += [FINE, FINEST] if self.model.has_dates else [FINE]
        if self._graded is None and any(x.values and not x.exclusive for x in self.model.with_role("input")):
            grains += [PLAIN._replace(several=True), FINE._replace(several=True)]
        short, long = dict.fromkeys(lists[:-_LONG_LISTS]), dict.fromkeys(lists[-_LONG_LISTS:])
        return [*product(grains, short), *((grains[0], subjects) for subjects in long if subjects not in short)]

    def example(self, is_breach: bool, budget: Budget) -> s.Test | None:
        """A case that breaks the claim, or one that meets its condition."""
        settings = self._settings()
        with suppress(OutOfBudget, RuleError):
            for done, (grain, subjects) in enumerate(settings):
                trial = self._trial(subjects, grain, budget)
                with suppress(OutOfBudget), budget.share(len(settings) - done) as share:
                    for lead, asked in self._leads(trial, list(trial.obligations(is_breach)), share):
                        share.spend(len(asked) // _INSTRUCTIONS_FOR_A_STEP)
                        self.tried += is_breach
                        values = trial.run(lead)
                        for obligation in (obligation for obligation in asked if obligation.is_met(values)):
                            if case := self._as_test(obligation, values, is_breach):
                                return case
                            share.spend(len(values))
        return None

    def _leads(
        self, trial: Trial, obligations: Sequence[Obligation], budget: Budget
    ) -> Iterator[tuple[Mapping[int, float], Sequence[Obligation]]]:
        """The inputs that a search finds for each obligation, and then some by chance: many, if it left any open."""
        planner, unsettled = trial.planner, []
        cost = 1 + len(trial.program.instructions) // _INSTRUCTIONS_FOR_A_STEP
        for done, obligation in enumerate(obligations):
            budget.spend(1)
            try:
                with budget.share(len(obligations) - done + 1, budget.left // 4) as part:
                    if obligation.system(budget=part) is None:
                        continue
                    system = obligation.system(
                        planner.one_value_each(obligation.inputs), planner.dates_in_order(), budget=part
                    )
                    for lead in Search(part).leads(system):
                        part.spend(cost)
                        yield lead, [obligation]
            except OutOfBudget:
                unsettled.append(obligation)
        chance = random.Random(0)
        for _ in count() if unsettled else range(_FEWEST_BY_CHANCE):
            budget.spend(cost + len(planner.inputs))
            yield planner.at_random(chance), unsettled or obligations

    def _as_test(self, obligation: Obligation, values: Sequence[float], is_breach: bool) -> s.Test | None:
        trial, names = obligation.trial, obligation.trial.planner.names(values)
        binding = {variable: names.get(word, word) for variable, word in obligation.binding.items()}
        answers = self._with_subjects(trial, names, trial.planner.answers(obligation.inputs, values))
        if (found := self._run(answers, trial.head(binding), binding)) is None or (is_breach and not found[1]):
            return None
        return self._shortest(answers, trial.head(binding), binding) if is_breach else found[0]

    def _with_subjects(
        self, trial: Trial, names: Mapping[str, str], answers: Mapping[GroundAtom, Answer]
    ) -> dict[GroundAtom, Answer]:
        """A case has a subject only if it says something of it, if only that an answer is unknown."""
        found = dict(answers)
        for domain, name in (*self.claim.subjects, *trial.stand_ins):
            symbols = (x for x in self.model.with_role("input") if x.arity and self.model.domains[x.name, 0] is domain)
            for symbol in (x for x in symbols if x.arity == 1 and (x.open or not domain.open)):
                atom = GroundAtom(symbol.name, (names.get(name, name),))
                found.setdefault(atom, symbol.default_answer)
                break
        order = {name: index for index, name in enumerate(self.model.symbols)}
        return dict(sorted(found.items(), key=lambda pair: order[pair[0].name]))

    def _run(
        self, answers: Mapping[GroundAtom, Answer], head: GroundAtom, binding: Binding
    ) -> tuple[s.Test, list[str]] | None:
        """If a case meets the condition: it as a test, and what that gets wherever it expects something else."""
        model = self.book.model
        named = {domain for atom in answers for domain in own_domains(model, model.symbols[atom.name])}
        growing = *self._growing, *series_of(model).values()
        given = *givens(model, answers), *empty_lists(model, [d for d in growing if d not in named])
        test = s.Test("", given, tuple(_bound(node, binding) for node in self.claim.expectations))
        try:
            if not HOLDS.holds(self._with_condition.run(case_of(test)).certainty(str(head))):
                return None
            result = self.book.run(case_of(test))
            return test, [failure.got for node in test.expectations if (failure := judge(result, node))]
        except InputError:
            return None

    def _shortest(self, answers: dict[GroundAtom, Answer], head: GroundAtom, binding: Binding) -> s.Test:
        """Without the items of lists that make no difference to what goes wrong."""
        best, symbols = self._run(answers, head, binding), self.model.symbols
        assert best
        usual = [x for x, answer in answers.items() if x.arguments and answer == symbols[x.name].default_answer]
        listed = {
            word for atom in answers.keys() - usual if symbols[atom.name].can_be_listed for word in atom.arguments
        }
        unlisted = [atom for atom in answers if atom.arguments and listed.isdisjoint(atom.arguments)]
        words = dict.fromkeys(word for atom in answers for word in atom.arguments)
        about = [[atom for atom in answers if word in atom.arguments] for word in islice(words, _MOST_DROPPED)]
        for group in (unlisted, usual, *about):
            fewer = {atom: answer for atom, answer in answers.items() if atom not in group}
            if len(fewer) < len(answers) and (found := self._run(fewer, head, binding)) and found[1] == best[1]:
                answers, best = fewer, found
        return best[0]


def decide(book: Rulebase, claim: Claim, effort: int) -> Verdict:
    prover = _Prover(book, claim)
    rows = sum(len(table.rows) for table in book.model.tables)
    steps = effort * (_STEPS_FOR_ANY + _STEPS_FOR_A_RULE * len(book.model.written) + _STEPS_FOR_A_ROW * rows)
    is_proved = prover.is_impossible(is_breach=True, budget=Budget(steps // _FIRST_TRY))
    if not is_proved and (case := prover.example(is_breach=True, budget=Budget(steps))):
        return Verdict("broken", prover.tried, case)
    if not (prover.is_impossible(is_breach=True, budget=Budget(steps)) if is_proved is None else is_proved):
        return Verdict("not proved", prover.tried)
    if prover.example(is_breach=False, budget=Budget(steps // 2)):
        return Verdict("proved")
    if prover.is_impossible(is_breach=False, budget=Budget(steps // 2)):
        return Verdict("never met", is_met=False)
    return Verdict("proved", is_met=False)


def plain_breach(book: Rulebase, claim: Claim, graded: Iterable[str], budget: Budget) -> tuple[s.Test | None, bool]:
    """A case with plain answers that breaks a claim, or else whether there is proved to be none."""
    prover = _Prover(book, claim, frozenset(graded))
    with budget.share(3) as half:
        if prover.is_impossible(is_breach=True, budget=half):
            return None, True
    return prover.example(is_breach=True, budget=budget), False
