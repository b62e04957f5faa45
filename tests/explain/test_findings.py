"""Findings and missing inputs, against running every case that their definitions speak of. All rules are synthetic."""

import math
from itertools import combinations
from random import Random

import pytest

import hedgerow
from hedgerow import InputError

from ..inference import generated


def shapley(worth, names):
    """Straight from the definition."""
    worths = {frozenset(s): worth(s) for size in range(len(names) + 1) for s in combinations(names, size)}
    return {
        name: sum(
            (worths[known | {name}] - before) / (len(names) * math.comb(len(names) - 1, len(known)))
            for known, before in worths.items()
            if name not in known
        )
        for name in names
    }


def effects(result, *statements):
    return {finding.input: finding.effect for finding in result.findings(*statements)}


def statements_of(book, result):
    for goal in result.goals:
        symbol = book.goals[goal.partition("(")[0]]
        yield from [f"{goal} is {value}" for value in symbol.values] or [goal]


@pytest.mark.parametrize("seed", range(40))
def test_effects_are_shapley_values(seed):
    random = Random(seed)
    _, book = generated.rulebase(random, variables=seed % 2 == 0)
    whole = generated.case(random, book, unknown=0)
    names = random.sample(list(whole), min(6, len(whole)))
    results = {}

    def run(known):
        if known not in results:
            results[known] = book.run({name: whole[name] if name in known else None for name in whole})
        return results[known]

    result = run(tuple(names))
    statements = list(statements_of(book, result))[:6]
    for statement, other in zip(statements, statements[::-1], strict=True):
        own, theirs = (shapley(lambda s, x=x: run(s).certainty(x), names) for x in (statement, other))
        found, lead = effects(result, statement), effects(result, statement, other)
        assert {name: found.get(name, 0) for name in names} == pytest.approx(own, abs=1e-9)
        assert [lead.get(name, 0) for name in names] == pytest.approx([own[x] - theirs[x] for x in names], abs=1e-9)
        sizes = [round(abs(effect), 8) for effect in found.values()]
        assert sizes == sorted(sizes, reverse=True)


def signs(count, *rules):
    return hedgerow.loads("\n".join([*(f"input x{n}: yes/no" for n in range(count)), "goal g", *rules]))


def test_two_sufficient_causes_share_the_credit():
    result = signs(3, "rule 1: if x0 or x1 then g cf 0.8", "rule 2: if x2 then g").run({"x0": 1, "x1": 1, "x2": 0})
    assert [finding[:3] for finding in result.findings("g")] == [("x0", "yes", 0.4), ("x1", "yes", 0.4)]


def test_twelve_answers_that_matter_among_many_are_exact():
    idle = f"rule idle: if {' + '.join(f'x{n}' for n in range(12, 40))} > 30 then g"
    book = signs(40, f"rule all: if {' and '.join(f'x{n}' for n in range(12))} then g cf 0.6", idle)
    found = effects(book.run({f"x{n}": True for n in range(40)}), "g")
    assert found == pytest.approx({f"x{n}": 0.05 for n in range(12)}, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_sampled_effects_are_near_add_up_and_repeat(seed):
    import numpy as np

    random, count = Random(seed), 15
    rules = []
    for n in range(count):
        other, side = f"{random.choice(['and', 'or'])} x{random.randrange(count)}", random.choice(["", "", "not "])
        rules.append(f"rule {n}: if x{n} {other} then {side}g cf {random.choice([0.2, 0.5, 0.95])}")
    if seed % 2:  # a cycle is run another way
        rules += [
            "rule enter: if x0 or back then on",
            "rule round: if on and x1 then back",
            "rule out: if back then g cf 0.7",
        ]
    book, sets = signs(count, *rules), np.arange(1 << count)
    worths = book.run_table({f"x{n}": np.where(sets >> n & 1, 1.0, np.nan) for n in range(count)})["g"]
    sizes = sum(sets >> n & 1 for n in range(count))
    weights = np.array([0, *(1 / (count * math.comb(count - 1, size)) for size in range(count))])[sizes]
    exact = {f"x{n}": float(((worths - worths[sets & ~(1 << n)]) * weights).sum()) for n in range(count)}
    found = effects(result := book.run(dict.fromkeys(exact, True)), "g")
    assert {name: found.get(name, 0) for name in exact} == pytest.approx(exact, abs=0.02)
    assert sum(found.values()) == pytest.approx(worths[-1] - worths[0], abs=1e-9)
    assert effects(result, "g") == found


def test_a_default_is_no_finding_and_what_a_list_leaves_out_is_one():
    book = hedgerow.loads("""
        input takes(?drug): yes/no default no
        input fit: yes/no default yes
        goal safe
        rule 1: if fit and not takes(warfarin) and not takes(aspirin) then safe
    """)
    assert book.run().findings("safe") == []
    assert [finding[:3] for finding in book.run({"takes": []}).findings("safe")] == [("takes", "none", 1.0)]


def test_a_number_has_the_answers_of_the_rules_that_set_it():
    book = hedgerow.loads("""
        input frail: yes/no
        input weight: number 1..200 unit "kg"
        input height: number
        goal dose: number unit "mg"
        first match
          rule low: if frail then dose = weight / 10
          otherwise dose = height
        end
    """)
    result = book.run({"frail": True, "weight": 50, "height": 2})
    assert [finding.text for finding in result.findings("dose")] == ["frail", "weight 50 kg"]
    with pytest.raises(InputError, match="no certainty"):
        result.findings("dose", "weight")


@pytest.mark.parametrize("seed", range(40))
def test_missing_inputs_are_decisive_just_when_an_answer_changes_the_conclusion(seed):
    random = Random(seed)
    _, book = generated.rulebase(random, variables=seed % 2 == 0)
    case, symbols = generated.case(random, book, unknown=0.4), generated.keys(book)
    result = book.run(case)
    tried = {
        name: [book.run(case | {name: x}) for x in symbols[name].type.words or [n / 4 for n in range(41)]]
        for name, answer in case.items()
        if answer is None
    }
    for goal in result.goals:
        if (symbol := book.goals[goal.partition("(")[0]]).type.is_quantity:
            continue

        def leading(found, goal=goal, symbol=symbol):
            return found.value(goal) if symbol.values else (found.value(goal) > 0) - (found.value(goal) < 0)

        found = result.missing(goal)
        listed = {need.input: need for need in found}
        for name, others in tried.items():
            decisive = any(leading(other) != leading(result) for other in others)
            parts = [f"{goal} is {value}" for value in symbol.values] or [goal]
            reached = [[other.certainty(part) for other in [result, *others]] for part in parts]
            swing = max(max(figures) - min(figures) for figures in reached)
            need = listed.get(name)
            assert bool(need and need.decisive) == decisive, (goal, name)
            assert (need.swing if need else 0) == pytest.approx(swing, abs=0.02), (goal, name)
        assert [need.decisive for need in found] == sorted((need.decisive for need in found), reverse=True)


def test_decisive_inputs_come_first_and_then_swing_for_cost():
    book = hedgerow.loads("""
        input known: yes/no
        input scan: yes/no cost 100
        input dear: yes/no cost 10
        input cheap: yes/no
        goal g
        rule 1: if known then g cf 0.3
        rule 2: if scan then not g cf 0.5
        rule 3: if dear then g cf 0.9
        rule 4: if cheap then g cf 0.2
    """)
    found = book.run({"known": True}).missing("g")
    assert [(need.input, need.decisive) for need in found] == [("scan", True), ("cheap", False), ("dear", False)]


def test_a_narrow_window_is_found_through_a_formula():
    book = hedgerow.loads("""
        input weight: number 1..400
        input height: number 0.3..2.6
        goal g
        rule 1: if 20.01 < weight / height ^ 2 < 20.02 then g
    """)
    assert [need[:3] for need in book.run({"height": 1.7}).missing("g")] == [("weight", True, 1.0)]


@pytest.mark.parametrize("statement", ["rising", "many", "dose"])
def test_effects_through_a_series_a_list_and_dates(statement):
    book = hedgerow.loads("""
        input now: date
        input level(?date: date): number 0..500
        input takes(?drug): yes/no default no open
        goal rising
        goal many
        goal dose: number when many
        rule 1: if latest(level(?t) if ?t <= now) > 1.5 * min(level(?t)) then rising cf 0.8
        rule 2: if count(takes(?d)) >= 2 or rising then many cf 0.9
        rule 3: if max(level(?t)) > 100 then dose = 5 cf 0.7
    """)
    case = {"now": "2026-05-04", "level(2026-05-01)": 60, "level(2026-05-03)": 120, "level(2026-05-09)": 70}
    case |= {"takes(zinc)": True, "takes(iron)": True, "takes(senna)": 0.5}
    exact = shapley(
        lambda known: book.run({x: case[x] if x in known else None for x in case}).certainty(statement), case
    )
    found = effects(book.run(case), statement)
    assert {name: found.get(name, 0) for name in case} == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize("premise", ["count(takes(?d)) = 1", "takes(a) and takes(b) and not takes(c)"])
def test_a_list_is_decisive_though_neither_none_nor_all_of_it_is(premise):
    book = hedgerow.loads(f"""
        input takes(?d): yes/no default no
        goal g
        goal any
        rule 1: if {premise} then g
        rule 2: if takes(a) or takes(b) or takes(c) then any
    """)
    assert [need[:2] for need in book.run({"takes": None}).missing("g")] == [("takes", True)]
