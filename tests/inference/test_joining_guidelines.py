"""Lists, series, aggregates, `when` and advice give the same by joins as by a plan. All of it is synthetic."""

import os
from datetime import date, datetime, timedelta
from random import Random

import pytest

import hedgerow
from hedgerow.inference.cases.reading import read_case
from hedgerow.inference.joining.joined import Joined

from . import guidelines

seeds = pytest.mark.parametrize("seed", range(int(os.environ.get("HEDGEROW_SEEDS", 16))))
MORE = """
input marker(?test, ?date: date): number 0..50
goal gap(?t) = level(?t) - 20
goal low(?t)
goal both = count(level(?t) > 15 or marker(alpha, ?t) > 15)
goal other = mean(marker(beta, ?t))
goal peak(?k) = max(marker(?k, ?t) if ?t <= now)
input grade: whole number 0..3 default 1
goal share(?d) = dose(?d) / a when takes(?d)
goal tablets(?d): whole number combine max when takes(?d) and not flag
goal spare(?d): number combine sum default 0
goal step(?d): one of halve, keep when warn(?d) or flag
goal rose
let twice(?d) = 2 * dose(?d) + b
fact tablets(alpha) = 2
fact step(beta) is keep cf 0.5
rule 5: if dose(?d) > 5 then tablets(?d) = dose(?d) / 20 cf 0.9
rule 6: if takes(?d) and d > grade then spare(?d) = sum(dose(?e) if (takes(?e) or kind(?e, red)) and ?e != ?d)
rule 7: if takes(?d) and share(?d) > 2 then step(?d) is halve cf 0.5
rule 8: if takes(?d) and flag then not step(?d) is keep cf 0.7
rule 9: if {window} and level(?u) > level(?t) then rose and advise "It rose on {{u}}."
rule 10: if takes(?d) and b > 1 then advise urgent "{{d}}: {{twice(?d)}}, {{step(?d)}}, {{c}} on {{now}}." cf 0.6
rule 11: if warn(?d) then advise urgent "{{d}}: {{twice(?d)}}, {{step(?d)}}, {{c}} on {{now}}."
rule 12: if gap(?t) < 0 and not flag then low(?t)
rule 13: if low(?t) and marker(?k, ?u) > 15 and 0 <= days(?t, ?u) <= 1 then advise "{{k}} after {{t}}."
fact advise "There are {{a}}."
"""
WINDOWS = (
    "0 < hours(?t, ?u) <= 24",
    "?t < ?u and days(?u, ?t) >= -1.5",
    "abs(hours(?u, ?t)) < 36",
    "hours(?t, ?u) = 12",
    "1 <= days(?t, ?u)",
    "(hours(?t, ?u) < 13 or flag)",
)


def near(figures):
    return pytest.approx(figures, abs=1e-9)


def assert_as_planned(book, case):
    result, planned = book.run(case), book.engine.evaluate(read_case(book.model, case))
    where = f"{book.text}\n{case}"
    for name in (*book.goals, *book.model.advice, *(goal.when for goal in book.goals.values() if goal.when)):
        expected = {row: near(figures) for row, figures in planned.supported(name).items()}
        assert result.supported(name) == expected, f"{name}\n{where}"
    assert (result.advice(), result.goals) == (planned.advice(), planned.goals), where
    assert (result.unrecognised, result.case.answers) == (planned.unrecognised, planned.case.answers), where
    for text in (str(atom) for atom in planned.plan.steps if not book.model.symbols[atom.name].is_implied):
        assert result.figures(text) == near(planned.figures(text)), f"{text}\n{where}"
    for goal in planned.goals:
        assert result.applies(goal) == planned.applies(goal), f"{goal}\n{where}"
    return result


def as_typed(random, case):
    """The same answers, with each list in one of its shapes."""
    takes, dose = [drug.title() for drug in case["takes"]], case["dose"]
    text = "; ".join(f"{drug} = {amount}" for drug, amount in dose.items() if drug != "zinc" or "Zinc" in takes)
    case = case | {
        "takes": random.choice([takes, tuple(case["takes"]), "; ".join(takes) or "none"]),
        "dose": random.choice([dose, text, None, {}]),
    }
    return dict(random.sample(list(case.items()), len(case)))


@seeds
def test_random_guidelines_are_as_the_planner_has_them(seed):
    random = Random(3000 + seed)
    settings = random.choice(["", "set threshold = 0.3", "set and = product"])
    book = hedgerow.loads(guidelines.rules(random) + MORE.format(window=random.choice(WINDOWS)) + settings)
    for _ in range(2):
        markers = {test: guidelines.case(random)["level"] for test in ("alpha", "beta")}
        case = guidelines.case(random) | {"marker": markers}
        result = assert_as_planned(book, case)
        assert isinstance(result, Joined) and result._plan is None
        assert_as_planned(book, guidelines.withheld(random, case) | {"marker": random.choice([markers, None])})
        assert_as_planned(book, as_typed(random, case))


REVIEW = """
input takes(?drug): yes/no default no open
input stopped(?drug): yes/no default no open
input dose(?drug): number 0..50
input tablets(?drug): whole number 0..9 default 1
input seen: date default today
fact strong(morphine) fact strong(codeine) fact mild("cod liver oil") fact mild("iron and zinc")
goal size = count(takes(?d) and not stopped(?d))
goal load = sum(dose(?d) * tablets(?d) if takes(?d) and (strong(?d) or mild(?d)))
goal age = days(2000-01-01, seen)
"""
WORDS = "morphine", "Codeine", " codeine", "morphin", "senna", "SENNA", "sennna", "iron and zinc", "tea and milk"
WORDS += "none", "no", "unknown", "?", "", '"morphin"', "a, b", "a = 1", "unnamed drug", 7, None
AMOUNTS = 5, 2.0, 2.5, "3", "", None, True, 99, "much", [1]


def outcome(run):
    try:
        result = run()
    except hedgerow.InputError as error:
        return error.code
    return [repr(result.figures(goal)) for goal in ("size", "load")], sorted(result.unrecognised)


@seeds
def test_lists_are_read_as_any_case_is_whatever_came_before(seed):
    random, book = Random(4000 + seed), hedgerow.loads(REVIEW)

    def words():
        return random.choices(WORDS, [12] * 2 + [1, 1, 12] + [1] * (len(WORDS) - 5), k=random.randrange(4))

    def names():
        return random.choice([list, tuple, lambda some: ";".join(map(str, some))])(words())

    def amounts():
        pairs = [(word, random.choice(AMOUNTS[: random.choice([2, 2, 10])])) for word in words()]
        return random.choice([dict(pairs), dict(pairs), "; ".join(f"{word}={x}" for word, x in pairs), None])

    makers = {"takes": names, "stopped": names, "dose": amounts, "tablets": amounts, "takes(senna)": lambda: True}
    for _ in range(80):
        case = {key: makers[key]() for key in random.sample(list(makers), random.randint(1, 3))}
        expected = outcome(lambda case=case: book.engine.evaluate(read_case(book.model, case)))
        assert outcome(lambda case=case: book.run(case)) == expected, case


def test_a_result_keeps_its_own_lists_and_its_date():
    case = {"takes": ["morphine"], "dose": {"morphine": 5}}
    result = hedgerow.loads(REVIEW).run(case)
    case["takes"].clear()
    case["dose"]["morphine"] = 9
    assert isinstance(result, Joined)
    replanned = result.engine.evaluate(result.case)
    assert (result.value("load"), replanned.value("load")) == (5, 5)
    assert result.value("age") == replanned.value("age") >= (date.today() - date(2000, 1, 2)).days


def test_pairs_of_a_long_series_are_sought_only_within_their_window():
    book = hedgerow.loads("""input level(?date: date): number  goal rise
        goal pairs = count(0 < hours(?a, ?b) <= 48 and level(?a) >= level(?b))
        rule rose: if 0 < hours(?a, ?b) <= 48 and level(?b) - level(?a) >= 30 then rise""")
    series = {datetime(2020, 1, 1) + timedelta(days=day): 80 for day in range(1200)}
    result = book.run({"level": series})
    assert (result.certainty("rise"), result.value("pairs")) == (0, 1199 + 1198)
    assert book.engine.evaluate(result.case).value("pairs") == 1199 + 1198
    assert book.run({"level": series | {datetime(2020, 6, 1, 12): 110}}).certainty("rise") == 1


def test_a_whole_number_is_refused_a_fraction_however_many_cases_came_before():
    book = hedgerow.loads("input grade: whole number 0..3 goal twice = 2 * grade")
    for _ in range(10_000):  # after which it runs as machine code
        book.run({"grade": 1})
    assert [book.run({"grade": grade}).value("twice") for grade in (1, 2, 3.0, "2")] == [2, 4, 6, 4]
    for grade in 1.5, True, 4:
        with pytest.raises(hedgerow.InputError):
            book.run({"grade": grade})


SERIES = """
input takes(?drug): yes/no default no open
input level(?date: date): number 0..50
input grade(?date: date): one of mild, severe
input seen: date
fact holiday(2024-03-02)
goal last = latest(level(?t) if ?t <= seen)
goal values = count(level(?t) > 0 and not holiday(?t))
goal bad = count(grade(?t) is severe)
goal size = count(takes(?d))
"""
DATES = "2024-03-01", " 2024-03-02", "2024-3-1", "2024-03-01 08:00", "2024-03-04T09:30", date(2024, 3, 5)
DATES += "2024-03-01 08:00+02:00", "2024-02-30", "4 March 2024", "03/04/2024", "unnamed date", "", 7


@seeds
def test_series_are_read_as_any_case_is(seed):
    random, book = Random(5000 + seed), hedgerow.loads(SERIES)

    def series(*answers):
        dates = random.choices(DATES, [8] * 6 + [1] * (len(DATES) - 6), k=random.randrange(4))
        pairs = [(day, random.choice(answers[: random.choice([2, 2, 9])])) for day in dates]
        return random.choice([dict(pairs), dict(pairs), "; ".join(f"{day}={x}" for day, x in pairs)])

    def figures(run, case):
        try:
            result = run(case)
        except hedgerow.InputError as error:
            return error.code
        return [repr(result.figures(goal)) for goal in book.goals]

    for _ in range(25):
        case = {
            "level": series(5, 7.5, None, "9", 99),
            "grade": series("mild", "severe", None, "grave"),
            "seen": random.choice(["2024-03-03", "2024-03-09", "2024-03-03 10:00Z"]),
            "takes": random.choice([[], ["zinc"], {"zinc": 0.5, "iron": True, "salt": False}]),
        }
        case = dict(random.sample(list(case.items()), random.choice([3, 4, 4])))
        expected = figures(lambda given: book.engine.evaluate(read_case(book.model, given)), case)
        assert figures(book.run, case) == expected, case


@pytest.mark.parametrize("warfarin", [True, 0.4, False, None])
def test_each_conclusion_of_one_rule_has_its_own_subjects_and_certainty(warfarin):
    book = hedgerow.loads("""
    input takes(?drug): yes/no default no open
    fact clashes(aspirin, warfarin) fact clashes(warfarin, warfarin) fact clashes(senna, aspirin) cf 0.5
    goal stop(?drug)  goal watch(?drug)  goal pairs = count(stop(?d))
    rule 1: if takes(?a) and clashes(?a, ?b) and takes(?b) and ?a != ?b
      then stop(?a) cf 0.9 and watch(?a) and watch(?b) cf 0.7 and not stop(?b) cf 0.2 and advise "{a} with {b}."
    """)
    assert_as_planned(book, {"takes": {"aspirin": True, "senna": True, "warfarin": warfarin}})
