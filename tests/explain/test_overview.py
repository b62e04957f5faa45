"""What is said of a case, and in what order. The rules are synthetic, and are not clinical advice."""

import json

import pytest

import hedgerow
from hedgerow import InputError
from hedgerow.explain.progress import steps_that_followed

RULES = """
input rash: yes/no label "Spreading rash" ask "Is there a spreading rash?"
input ulcer: yes/no
input asthma: yes/no
input pain: one of mild, severe
input weight: number 2..200 unit "kg" label "Weight"
input born: date
input seen: date
input takes(?drug): yes/no default no open ask "Which medicines?"
input fee(?drug): number 0..5000 unit "£"
input level(?date: date): number 0..100

goal points = 2 * ulcer + asthma + 3
goal tablet label "Painkiller"
goal dose: number unit "mg" when tablet
goal cost: number unit "£" = sum(fee(?d) if takes(?d))
goal last = latest(level(?t) if ?t <= seen)
goal ward: one of acute, home

rule hurts: if pain is severe then tablet because "The pain is severe."
rule gut: if ulcer then never tablet because "It could bleed."
rule chest: if asthma then never tablet because "It could bring on an attack."
rule grown: if weight >= 10 and born < 2020-01-01 then dose = 5 * weight
rule give: if tablet and weight >= 10 then advise "Give {dose}."
rule danger: if rash then advise urgent "Call for help."
rule stay: if pain is severe then ward is acute cf 0.7
rule big: if weight > 30 then ward is home cf 0.4
"""
WELL = {"rash": "no", "ulcer": "no", "asthma": "no", "pain": "severe", "weight": 40, "born": "2015-06-01"}
WELL |= {"seen": "2026-02-02", "takes": ["zinc", "iron"], "fee": {"zinc": 1200.5, "iron": 3}}
WELL |= {"level": {"2026-02-01": 7, "2026-01-01": 9, "2026-03-01": 1}}


@pytest.fixture(scope="module")
def book():
    return hedgerow.loads(RULES)


def views(result):
    document = json.dumps(result.as_json(), ensure_ascii=False)
    return [str(result.overview()), result.summary(), repr(result), document]


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_every_view_has_one_order(book):
    result = book.run(WELL | {"rash": "yes", "weight": 5})
    for text in views(result):
        assert in_order(text, "Call for help.", "dose is needed, but no rule gives it a value", "points", "acute")
    text = str(book.run(WELL | {"ulcer": None}).overview())
    assert in_order(text, "ward: acute (certainty 0.70)", "pain: severe +0.70", "Runner-up  home", "Ahead on", "Next: ")


def test_every_veto_gives_its_reason_and_what_does_not_apply_is_left_out(book):
    result = book.run(WELL | {"ulcer": "yes", "asthma": "yes"})
    for text in views(result):
        assert "ruled out: It could bleed; It could bring on an attack." in text
    for text in [*views(result)[:3], str(result.how())]:
        assert "dose" not in text
        assert "Give" not in text
    document = result.as_json()
    assert ("dose" not in document["goals"], document["not_applicable"]) == (True, ["dose"])
    assert [reason["side"] for reason in document["goals"]["tablet"]["reasons"]] == ["for", "veto", "veto"]
    assert str(result.why_not("dose")).startswith("dose  does not apply\n└─ dose applies  0.00")


def test_urgent_advice_that_is_undetermined_is_a_question(book):
    result = book.run(WELL | {"rash": None})
    ((kind, text),) = result.overview().alerts
    assert (kind, text.partition("?")[0]) == ("ask", "Is there a spreading rash")
    assert "Call for help" not in "".join(views(book.run(WELL)))


def test_a_needed_value_names_what_it_waits_on(book):
    overview = book.run(WELL | {"weight": None}).overview()
    assert overview.alerts[0].text == "dose is needed, but cannot be worked out yet. Not known: Weight."
    assert [(step.inputs, step.decisive, step.goals) for step in overview.next] == [
        (("weight",), True, ("dose", "the advice"))
    ]


def test_an_open_formula_shows_its_interval(book):
    result = book.run(WELL | {"ulcer": None, "asthma": None})
    assert all("3 to 6" in text for text in [*views(result)[:3], str(result.how("points"))])
    assert result.as_json()["goals"]["points"]["interval"] == [3, 6]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("cost", "cost  £1,203.50 = sum(fee(?d) if takes(?d))"),
        ("cost", "for zinc  £1,200.50"),
        ("last", "that of 2026-02-01, the latest of 2"),
        ("last", "left out: 2026-03-01"),
        ("dose", "2015-06-01 < 2020-01-01 holds"),
        ("dose", "weight >= 10 and born < 2020-01-01  1.00"),
    ],
)
def test_proofs_of_aggregates_dates_and_money(book, statement, expected):
    assert expected in str(book.run(WELL).how(statement))


def test_a_conversion_and_a_gap_between_dates_are_shown(book):
    result = book.run(WELL | {"weight": "4000 g", "born": "2020-01-11"})
    assert "4000 g = 4 kg" in str(result.how("dose"))
    assert "Weight 4000 g = 4 kg" in str(result.overview())
    assert "fails, by 10 days" in str(result.why_not("dose"))


def test_what_if_shows_advice_and_whether_a_goal_applies(book):
    text = str(book.run(WELL).what_if(ulcer="yes", rash="yes"))
    assert in_order(text, "“Call for help.”  not advised → urgent", "dose  200 mg → does not apply")
    assert "urgent → undetermined" in str(book.run(WELL | {"rash": "yes"}).what_if(rash=None))


def test_an_unknown_list_or_series_is_asked_for_whole(book):
    result = book.run(WELL | {"takes": None, "fee": None, "level": None})
    assert [need[:2] for need in result.missing("last")] == [("level", True)]
    assert result.missing("cost")[0][:2] == ("takes", True)


def test_a_date_can_be_decisive(book):
    assert [need[:2] for need in book.run(WELL | {"born": None}).missing("dose")] == [("born", True)]


def test_a_lead_with_no_answers_says_so():
    book = hedgerow.loads("input a: yes/no goal g: one of x, y fact g is x cf 0.2 rule 1: if a then g is y")
    assert book.run().summary().startswith("g leans towards x (certainty 0.20). This rests on no answer.")
    assert "no answer" not in book.run({"a": "yes"}).summary()


def test_why_one_value_and_not_another(book):
    text = str(book.run(WELL).why("acute", "home"))
    assert in_order(text, "leads ward is home (0.40) by 0.30", "pain: severe +0.70", "Weight 40 kg +0.40")
    with pytest.raises(InputError, match="hone"):
        book.run(WELL).why("acute", "hone")


def test_json_has_findings_when_asked(book):
    document = book.run(WELL | {"ulcer": None}).as_json(findings=True)
    assert document["goals"]["ward"]["findings"][0]["input"] == "pain"
    assert document["goals"]["ward"]["runner_up"]["lead"] == pytest.approx(0.3)
    assert document["next"][0]["inputs"] == ["ulcer"]


@pytest.mark.usefixtures("eager")
def test_json_is_the_same_from_machine_code():
    book = hedgerow.loads(RULES)
    for case in WELL, WELL | {"ulcer": None}, WELL | {"asthma": "yes"}:
        first, *later = (book.run(case).as_json() for _ in range(8))
        assert later == [first] * 7


def test_a_step_is_one_line_for_each_rule_that_fired(book):
    consultation = book.consult({"takes": [], "level": []})
    before = consultation.progress
    consultation.update({"pain": "severe"})
    assert str(steps_that_followed(before, consultation.progress)).split("\n") == [
        "rule hurts: pain: severe → Painkiller (1.00) “The pain is severe.”",
        "rule stay: pain: severe → ward is acute (0.70)",
    ]
    assert "= 1.00 × cf 0.70" in str(steps_that_followed(before, consultation.progress, full=True))


def test_a_rule_with_no_reason_gives_those_of_its_facts():
    book = hedgerow.loads("""
        input takes(?drug): yes/no default no
        fact clash(zinc, iron) because "Each blocks the other."
        fact clash(zinc, senna) because "It passes too fast."
        goal review
        rule pair: if takes(?a) and takes(?b) and clash(?a, ?b) then review and advise urgent "Part {a} from {b}."
    """)
    text = str(book.run({"takes": ["zinc", "iron"]}).overview())
    assert in_order(text, "Part zinc from iron. (Each blocks the other)", "Because    Each blocks the other.")
    assert "too fast" not in text
