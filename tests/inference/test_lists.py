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
