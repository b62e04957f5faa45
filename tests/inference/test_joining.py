"""Cases that are run by joins give what a plan gives. All the rulebases are synthetic."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from random import Random

import pytest

import hedgerow
from hedgerow.inference.cases.reading import read_case
from hedgerow.inference.joining.joined import Joined

from . import generated
from .test_properties import assert_as_reference, near

seeds = pytest.mark.parametrize("seed", range(int(os.environ.get("HEDGEROW_SEEDS", 16))))
DRUGS = [f"d{index}" for index in range(4)]
DECLARED = """
input takes(?drug): yes/no default no{open}
input stopped(?drug): yes/no default {stopped}
input dose(?drug): number 0..10{dose}  term high = ramp(4, 8)
input route(?drug): one of oral, Injected default oral
input given(?first, ?second, ?third): yes/no default no
input frail: yes/no
infer most(?drug): number
infer class(?drug): one of acid, Base
goal clash(?a, ?b)
goal chain({source}, ?b)
goal review {combine}
goal action(?drug): one of stop, watch, keep
goal burden: number combine {sum}
goal level(?drug): number 0..10  term low = ramp(6, 2)  term raised = ramp(4, 8)
let share(?drug) = dose(?drug) / most(?drug)
rule tie: if takes(?a) and dose(?a) > 9 and pair(?a, ?a) then review
fact pair(d0, d1) fact pair(d2, d3) cf 0.6 fact most(d0) = 4 fact most(d1) = 6 cf 0.5
"""
RULES = [
    "if takes(?a) and takes(?b) and pair(?a, ?b) then clash(?a, ?b)",
    "if takes(?a) and takes(?b) and (pair(?a, ?b) or pair(?b, ?a)) and ?a != ?b then clash(?a, ?b) and clash(?b, ?a)",
    "if takes(?a) and class(?a) is ?c and class(?b) is ?c and takes(?b) then clash(?a, ?b)",
    "if given(?a, ?b, ?a) and not stopped(?b) then clash(?a, ?b)",
    "if given(?c, ?b, ?a) and pair(?a, ?c) then clash(?a, ?a)",
    "if route(?a) is injected and takes(?b) then not clash(?a, ?b)",
    "if stopped(?a) and takes(?b) then never clash(?a, ?b)",
    "if takes(?a) and frail then pair(?a, ?a)",
    "if clash(?a, ?b) then chain(?a, ?b)",
    "if takes(?a) and pair(?a, ?b) then chain(?a, ?b)",
    "if chain(?a, ?b) and pair(?b, ?c) then chain(?a, ?c)",
    "if pair(?a, ?b) and chain(?b, ?c) and not stopped(?b) then chain(?a, ?c)",
    "if chain(?a, ?b) and chain(?b, ?c) then chain(?a, ?c)",
    "if chain(?a, ?b) and chain(?a, ?c) and pair(?b, ?c) and chain(?a, ?d) then chain(?a, ?c)",
    "if pair(?b, ?a) then not clash(?a, ?b)",
    "if chain(?a, ?b) and takes(?b) then chain(?b, ?a)",
    "if (chain(?a, d1) or frail) and takes(?a) then chain(?a, d2)",
    "if clash(?a, ?b) then review",
    "if chain(?a, ?a) or chain(d1, ?a) then review",
    "if takes(?a) and ?a = d2 then review",
    "if takes(?a) and share(?a) > 1 then review",
    "if takes(?a) and dose(?a) is unknown then not review",
    "if burden > 5 and action(?a) is stop then review",
    "if takes(?a) and route(?a) is ?r and class(?a) is not ?r then review",
    "if takes(?a) then burden = dose(?a)",
    "if clash(?a, ?b) then burden = most(?b) + 1",
    "if takes(?a) and dose(?a) is very high then level(?a) is raised",
    "if clash(?a, ?b) then level(?b) is low",
    "if level(?a) is raised and takes(?a) then action(?a) is watch",
]
LIST = """first match {}
  rule stop: if clash(?drug, ?other) then action(?drug) is stop
  rule watch: if takes(?drug) and frail then action(?drug) is watch cf 0.7
  otherwise action(?drug) is keep
end"""


@pytest.fixture
def joining(monkeypatch):
    """Otherwise only rulebases with many constants are joined."""
    monkeypatch.setattr("hedgerow.inference.engine._FEW_COMBINATIONS", -1)
    monkeypatch.setattr("hedgerow.inference.choosing._INSTANCES_PER_TURN", 0)


def formulary(random):
    choices = {
        "open": ["", " open"],
        "stopped": ["no", "no", "yes"],
        "dose": ["", " default 2"],
        "source": ["d0", "?a"],
        "combine": ["", "combine max"],
        "sum": ["sum", "max", "mean"],
    }
    lines = [DECLARED.format(**{name: random.choice(options) for name, options in choices.items()})]
    lines += [random.choice(["", "", "set threshold = 0.2"]), LIST.format(random.choice(["", "skipping unknown"]))]
    for _ in range(6):
        stance, (a, b) = random.choice(["", "", "", "not ", "never "]), random.choices(DRUGS, k=2)
        lines.append(f"fact {stance}pair({a}, {b}){random.choice(generated.FACTORS)}")
        lines.append(f"fact class({a}) is {random.choice(['acid', 'base'])}{random.choice(generated.FACTORS)}")
    rules = [rule for rule in RULES if random.random() < 0.6]
    lines += [f"rule {index}: {rule}{random.choice(generated.FACTORS)}" for index, rule in enumerate(rules)]
    return hedgerow.loads("\n".join(lines))


def patient(random, book):
    unknown, case = random.choice([0, 0.2]), {}
    for name, symbol in book.inputs.items():
        for row in product([*DRUGS, "novel"] if symbol.open else DRUGS, repeat=symbol.arity):
            if random.random() < (0.1 if symbol.arity == 3 else 0.7):
                answer = generated.answer(random, symbol, graded=random.random() < 0.2)
                case[f"{name}({', '.join(row)})" if row else name] = None if random.random() < unknown else answer
    return case


def figures(result, statements):
    found = {}
    for text in statements:
        found[text, "value"], found[text, "settled"] = result.value(text), result.settled(text)
        found[text, "certainty"] = result.certainty(text)
        found[text, "low"], found[text, "high"] = result.range(text)
    return found


def assert_as_planned(book, case):
    result, planned = book.run(case), book.engine.evaluate(read_case(book.model, case))
    assert (result.goals, result.unrecognised) == (planned.goals, planned.unrecognised)
    statements = list(planned.goals)
    for atom in planned.plan.steps:
        if book.model.symbols[atom.name].role in ("goal", "infer"):
            statements.append(str(atom))
    assert figures(result, statements) == near(figures(planned, statements)), f"{book.text}\n{case}"
    return result


@seeds
def test_random_rulebases_are_as_the_reference_and_the_planner_have_them(seed, joining):
    random = Random(7000 + seed)
    _, book = generated.rulebase(random)
    for unknown, left_out in ((0, 0), (0, 0.5), (0.2, 0.3)):
        case = generated.case(random, book, unknown, left_out)
        if not assert_as_planned(book, case).plan.grounding.unnamed:  # of which the reference knows nothing
            assert_as_reference(book, case)


def test_most_random_rulebases_are_joined(joining):
    books = [(random := Random(7000 + seed), generated.rulebase(random)[1]) for seed in range(16)]
    assert sum(isinstance(book.run(generated.case(random, book, 0, 0)), Joined) for random, book in books) > 8


@seeds
def test_random_formularies_are_as_the_planner_has_them(seed, joining):
    random = Random(8000 + seed)
    book = formulary(random)
    for _ in range(3):
        result = assert_as_planned(book, patient(random, book))
        assert isinstance(result, Joined) or book.inputs["takes"].open


@pytest.mark.parametrize("seed", range(3))
def test_a_joined_result_is_explained_as_a_planned_one(seed, joining):
    random = Random(9000 + seed)
    book = formulary(random)
    case = patient(random, book)
    result, planned = book.run(case), book.engine.evaluate(read_case(book.model, case))
    assert isinstance(result, Joined)
    for explain in (
        repr,
        lambda x: x.how(),
        lambda x: x.why_not("review"),
        lambda x: x.flip("review"),
        lambda x: x.what_if(frail="no"),
        lambda x: len(x.trace()["steps"]),
    ):
        assert str(explain(result)) == str(explain(planned))


def test_cases_give_the_same_once_a_plan_has_taken_over():
    facts = " ".join(f"fact known(c{index})" for index in range(30))
    rule = "rule gap: if known(?a) and known(?b) and on(?a) and not on(?b) and not off(?a) then gap"
    declared = "input on(?x): yes/no default no input off(?x): yes/no default no goal gap"
    case = {f"on(c{index})": 0.75 for index in range(30)}
    for book in (
        hedgerow.loads(f"{declared} {rule} {facts}"),
        hedgerow.loads(f"{declared} {rule}".replace("known", "on")),
    ):
        results = [book.run(case) for _ in range(30)]
        assert {result.certainty("gap") for result in results} == {0.25}
        assert isinstance(results[0], Joined) and not isinstance(results[-1], Joined)


@pytest.fixture(scope="module")
def large():
    """Each of 800 drugs interacts with the next three."""
    facts = (f"fact pair(d{i}, d{(i + step) % 800}) cf 0.{step + 5}" for i in range(800) for step in (1, 2, 3))
    book = hedgerow.loads(
        """
        input takes(?drug): yes/no default no open
        input route(?drug): one of oral, injected default oral
        goal clash(?a, ?b)  goal review
        rule pair: if takes(?a) and takes(?b) and pair(?a, ?b) and route(?a) is oral then clash(?a, ?b)
        rule any: if clash(?a, ?b) then review
        """
        + "\n".join(facts)
    )
    result = book.run({"takes(d1)": True, "takes(d2)": True})
    assert (result.certainty("review"), result._plan) == (0.6, None)
    return book


def test_keys_are_read_alike_however_they_are_spelt(large):
    for key in ("takes(d3)", "TAKES(D3)", 'takes("d3")', " takes( d3 ) ", "takes (d3)"):
        for answer in (True, "yes", 1, 1.0, "100%"):
            assert large.run({"takes(d1)": True, key: answer}).certainty("review") == 0.7
    assert large.run({"takes(Novel)": 1, "route(NOVEL)": "oral"}).unrecognised == ["Novel"]
    assert large.run({"takes": []}).range("review") == (0, 0)


@pytest.mark.parametrize(
    ("case", "code"),
    [
        ({"takes(d1)": 1, "takes( d1)": 0}, "duplicate"),
        ({"takes(novel)": 1, "takes(NOVEL)": 0}, "duplicate"),
        ({"takes(d1, d2)": 1}, "wrong-arity"),
        ({"takes()": 1}, "wrong-arity"),
        ({"takes(d1": 1}, "unknown-name"),
        ({1: 1}, "unknown-name"),
        ({"takes(d1)": 2}, "out-of-range"),
        ({"takes(d1)": [1]}, "bad-answer"),
        ({"route(novel)": "oral"}, "unknown-constant"),
        ({"takes(d100 tablets)": 1}, "slip"),
    ],
)
def test_a_bad_case_is_refused(large, case, code):
    large.run({"takes(novel)": 1, "route(novel)": "oral"})
    for _ in range(2):
        with pytest.raises(hedgerow.InputError) as caught:
            large.run(case)
        assert caught.value.code == code


def test_a_result_keeps_its_own_answers_and_can_be_pickled(large):
    for route in ("oral", {"oral": 1}):
        case = {"takes(d1)": True, "takes(d2)": None, "route(d1)": route}
        result = large.run(case)
        if isinstance(route, dict):
            route["oral"] = 0
        case.clear()
        for copy in (result, pickle.loads(pickle.dumps(result))):
            assert copy.range("clash(d1, d2)") == copy.range("review") == (0, 0.6)
            assert len(copy.case.answers) == 3


def test_threads_share_a_rulebase(large):
    def review(index):
        return large.run({f"takes(d{index})": 1, f"takes(d{index + 1 + index % 4})": 1}).certainty("review")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(review, range(400))) == [0.6, 0.7, 0.8, 0] * 100


def test_one_statement_is_explained_as_a_whole_plan_would(large):
    case = {"takes(d1)": True, "takes(d3)": 0.5}
    planned = large.engine.evaluate(read_case(large.model, case))
    for statement in ("clash(d1, d3)", "clash(d1, d2)", "clash(d1, d9)", "takes(d3)", "review"):
        assert str(large.run(case).how(statement)) == str(planned.how(statement))
    assert str(large.run(case).why_not("clash(d1, d2)")) == str(planned.why_not("clash(d1, d2)"))


def test_a_statement_about_a_constant_of_another_case_is_refused(large):
    assert large.run({"takes(novel)": 1}).certainty("clash(NOVEL, d1)") == 0
    with pytest.raises(hedgerow.InputError, match="this case has no drug `novel`"):
        large.run({"takes(d1)": 1}).certainty("clash(novel, d1)")


PAIRS = """input takes(?drug): yes/no default no goal clash(?a, ?b)
rule pair: if takes(?a) and takes(?b) and interacts(?a, ?b) then clash(?a, ?b)
"""


def test_among_thousands_of_facts_the_goals_are_those_that_the_case_touches():
    facts = " ".join(f"fact interacts(d{a}, d{(a + step) % 200})" for a in range(200) for step in range(1, 31))
    result = hedgerow.loads(PAIRS + facts).run({"takes(d1)": True, "takes(d2)": None, "takes(d9)": True})
    assert sorted(result.goals) == ["clash(d1, d2)", "clash(d1, d9)", "clash(d2, d9)"]
    assert [result.range(f"clash(d1, d{other})") for other in (2, 3, 9)] == [(0, 1), (0, 0), (1, 1)]


def test_a_statement_that_was_0_and_is_no_longer_listed_is_no_difference_in_a_trace(tmp_path):
    book = hedgerow.loads(PAIRS + "fact interacts(a, b) fact interacts(c, d)")
    book.run({"takes(a)": True, "takes(b)": True}).save(path := tmp_path / "case.json")
    assert hedgerow.replay(path, hedgerow.loads(PAIRS + "fact interacts(a, b)")).differences == ()
    other = hedgerow.loads(PAIRS.replace("clash", "pair") + "fact interacts(a, b)")
    assert "`clash(a, b)` is no longer a goal" in hedgerow.replay(path, other).differences


def test_no_case_is_the_worse_for_those_before_it():
    book = hedgerow.loads("""input on(?x): yes/no default no goal g
        rule r: if on(?a) and on(?b) and on(?c) and on(?d) and ?a != ?b then g""")
    form = {f"on(s{index})": index < 3 for index in range(40)}
    assert {book.run(form).certainty("g") for _ in range(25)} == {1}
    with pytest.raises(hedgerow.RuleError, match="limit"):
        book.run(dict.fromkeys(form, True))
    assert book.run(form).certainty("g") == 1


def test_a_tie_between_two_formulas_of_one_rule_goes_the_same_way_in_every_view():
    book = hedgerow.loads("""input swap(?a, ?b): yes/no default no goal dose(?a): number
        first match rule r: if swap(?a, ?b) then dose(?a) = 10 and dose(?b) = 0 end""")
    assert_as_planned(book, {"swap(x, y)": True, "swap(y, x)": True})


def test_what_if_keeps_a_list_that_was_given_empty():
    book = hedgerow.loads("""input ill(?p): yes/no open input old(?p): yes/no default no open fact known(ann) goal g
        rule r: if old(?p) and ill(?p) then g rule s: if known(?p) and ill(?p) then g""")
    result = book.run({"ill": []})
    for own in result, pickle.loads(pickle.dumps(result)):
        assert own.what_if({"old(bob)": 1}).result.range("g") == (0, 0)


def test_a_variable_is_no_name(large):
    with pytest.raises(hedgerow.InputError, match="quotes"):
        large.run({"takes(?drug)": True})
