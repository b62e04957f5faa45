"""What a list that is given whole says of the subjects that it leaves out. All rules are synthetic."""

from itertools import permutations

import pytest

import hedgerow
from hedgerow.inference.cases.reading import read_case

WOUNDS = hedgerow.loads("""input deep(?wound): yes/no input dirty(?wound): yes/no input width(?wound): number
goal dirt = count(dirty(?w)) goal several goal bad = count(deep(?w) and dirty(?w) and width(?w) > 0)
rule r: if dirt >= 2 then several""")


@pytest.mark.parametrize("case", [{"deep": [], "dirty": None}, {"deep": ["arm"], "dirty": None}, {"width": {}}])
def test_one_list_does_not_say_how_long_another_is(case):
    for pairs in permutations(case.items()):
        assert not WOUNDS.run(dict(pairs)).settled("several")


def test_names_alone_say_no_for_the_rest_and_answers_say_nothing_of_them():
    widths = {"width": {"arm": 1, "leg": 2}}
    assert WOUNDS.run(widths | {"dirty": ["arm"]}).range("dirt") == (1, 1)
    assert WOUNDS.run(widths | {"dirty": {"arm": False}}).range("dirt") == (0, 1)


def test_an_unknown_amount_adds_no_subject_to_a_known_list():
    book = hedgerow.loads("""input has(?pet): yes/no open input weight(?pet): number
    goal pets = count(has(?p)) goal load = sum(weight(?p) if has(?p))""")
    for result in book.run({"has": ["cat"], "weight": None}), book.run({"has": ["cat"]}).what_if(weight=None).result:
        assert (result.range("pets"), result.settled("load")) == ((1, 1), False)
    assert not book.run({"weight": {"cat": 4}}).settled("pets")


def test_a_case_can_name_its_subjects():
    assert WOUNDS.consult({"?wound": ["arm", "leg"], "dirty(arm)": True}).result.range("dirt") == (1, 2)
    assert WOUNDS.consult({"?wound": []}).result.range("dirt") == (0, 0)
    assert not WOUNDS.consult({"?wound": None, "dirty(arm)": False}).result.settled("several")


def test_a_sparse_case_fills_to_the_whole_one():
    model = hedgerow.loads("input has(?p): yes/no default no goal g rule r: if has(cat) or has(dog) then g").model
    sparse = read_case(model, {"has": ["cat"]}, sparse=True)
    assert (len(sparse.answers), sparse.with_lists_filled(model)) == (1, read_case(model, {"has": ["cat"]}))


@pytest.mark.parametrize("names", [["none"], "arm; None", "nil"])
def test_a_word_for_no_names_is_not_counted_as_one(names):
    with pytest.raises(hedgerow.InputError, match="does not look like a name"):
        WOUNDS.run({"dirty": names})
    assert WOUNDS.run({"dirty": ['"none"']}).value("dirt") == 1


def test_the_unit_of_a_record_is_read():
    book = hedgerow.loads('input dose(?drug): number unit "mg" goal total = sum(dose(?d))')
    records = [{"drug": "a", "dose": 2, "unit": "g"}, {"drug": "b", "value": "5", "unit": ""}]
    assert book.run({"dose": records}).value("total") == pytest.approx(2005)
    with pytest.raises(hedgerow.InputError):
        book.run({"dose": [{"drug": "a", "dose": 2, "unit": "tablets"}]})


DRUGS = hedgerow.loads("""input takes(?drug): yes/no default no open input level(?drug): number open
goal drugs = count(takes(?d)) goal high = count(takes(?d) and level(?d) > 9) goal found = count(level(?d) > 0)
goal thinned rule r: if takes(heparin) then thinned""")


@pytest.mark.parametrize("text", ["zinc|heparin", "zinc | heparin"])
def test_a_bar_parts_names(text):
    result, table = DRUGS.run({"takes": text}), DRUGS.run_table({"takes": [text], "level": ["none"]})
    assert (result.value("drugs"), result.value("thinned")) == (table["drugs"][0], table["thinned"][0]) == (2, 1)


@pytest.mark.parametrize(
    "name", ["Not recorded", "missing", "TBC", "None.", "no regular drugs", "NKDA", "zinc&heparin", "zinc; iron"]
)
def test_a_remark_or_several_names_pass_for_one_name_only_in_quotes(name, tmp_path):
    with pytest.raises(hedgerow.InputError, match="in quotes"):
        DRUGS.run({"takes": [name]})
    assert "in quotes" in DRUGS.run_table({"takes": [[name]], "level": ["none"]})["error"][0]
    result = DRUGS.run({"takes": [f'"{name}"']})
    assert result.value("drugs") == 1
    result.save(tmp_path / "case.json")
    assert repr(hedgerow.replay(tmp_path / "case.json")) == "no differences"


def test_an_unknown_amount_that_is_open_may_have_subjects_of_its_own():
    book = hedgerow.loads("""input has(?pet): yes/no default no open input bill(?pet): number open
    goal pets = count(has(?p)) goal now = sum(bill(?p) if has(?p)) goal ever = sum(bill(?p))""")
    result = book.run({"has": [], "bill": None})
    assert (result.value("pets"), result.value("now"), result.settled("ever")) == (0, 0, False)


@pytest.mark.parametrize("default", ["", "default no"])
@pytest.mark.parametrize("case", [{"lame": []}, {"lame": [], "age": None}, {"lame": ["bay"], "age": None}])
def test_a_list_that_picks_out_some_subjects_does_not_name_them_all(default, case):
    book = hedgerow.loads(f"""input age(?horse): number 0..40 input lame(?horse): yes/no {default}
    goal resting = count(lame(?h)) goal herd goal worry = count(lame(?h) and age(?h) > 20)
    rule r: if count(age(?h) < 4) >= 2 then herd""")
    result = book.run(case)
    assert (result.value("resting"), result.settled("herd")) == (len(case["lame"]), False)
    answers, consultation = {"?horse": ["bay", "roan"], "lame": case["lame"]}, book.consult()
    while consultation.question:
        consultation.answer(answers.get(name := consultation.question.name, 3 if "age" in name else False))
    assert consultation.result.value("herd") == 1
