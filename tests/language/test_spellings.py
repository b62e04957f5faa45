"""Answers that could be read in two ways. All rules are synthetic."""

import json

import pytest

import hedgerow
from hedgerow.explain.traces.document import checksum


def choice(values, first):
    return hedgerow.loads(f"input c: one of {values} goal g rule r: if c is {first} then g")


@pytest.mark.parametrize("word", ["NA", "null", "NaN", "n/a"])
def test_a_word_for_unknown_is_not_the_start_of_a_value(word):
    consultation = choice('narrow, nullity, nanny, "n/a today"', "narrow").consult()
    with pytest.raises(hedgerow.InputError):
        consultation.answer(f"{word} 80%")
    consultation.answer(word)
    assert consultation.result.range("g") == (0, 1)


def test_a_value_spelt_like_unknown_is_that_value():
    consultation = choice("Na, narrow", "Na").consult()
    consultation.answer("na")
    assert consultation.result.range("g") == (1, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cat, dog", (1, 1)),
        ("cat 0.6", (0.6, 0.6)),
        ("dog; cat: 0", (0, 0)),
        *((text, (0, 1)) for text in ("cat, newt", '"cat, dog"', "cat 0", "cat 2", "newt 0.6")),
    ],
)
def test_an_open_choice_reads_lists_and_degrees_of_its_own_values(text, expected):
    assert choice("cat, dog open", "cat").run({"c": text}).range("g") == expected


def test_a_saved_test_of_an_open_choice_passes(consult, cli):
    consult("cat, dog", "save test t.rules", rules="input c: one of cat, dog open\ngoal g rule r: if c is cat then g")
    assert cli("test", "t.rules").status == 0


def test_a_bare_number_is_no_degree_where_it_could_be_a_value():
    grades = choice("1, 2, 3", "3")
    for text in "3 1", "3 0", "1 3":
        with pytest.raises(hedgerow.InputError, match="not one of its values"):
            grades.run({"c": text})
    assert [grades.run({"c": text}).certainty("g") for text in ("3 0.5", "3: 1", "3 100%", "1, 3")] == [0.5, 1, 1, 1]
    assert choice('type, "type 1"', '"type 1"').run({"c": "type  1"}).certainty("g") == 1
    assert choice("cat, dog", "cat").run({"c": "cat 1, dog 0"}).certainty("g") == 1


@pytest.mark.parametrize("nothing", [[], {}, (), set()])
def test_an_empty_collection_answers_no_choice(nothing):
    with pytest.raises(hedgerow.InputError, match="holds no value"):
        choice("cat, dog", "cat").run({"c": nothing})


def test_a_trace_that_holds_an_empty_choice_opens(tmp_path):
    trace = choice("cat, dog", "cat").run({"c": {"cat": 0}}).trace()
    trace["answers"][0]["answer"] = {}
    (tmp_path / "t.json").write_text(json.dumps(trace | {"checksum": checksum(trace)}))
    assert hedgerow.replay(tmp_path / "t.json").differences == ()


def test_every_digit_of_a_long_code_counts():
    code = 900000000000000200
    book = choice(f'"{code}", other', f'"{code}"')
    assert [book.run({"c": given}).certainty("g") for given in (code, str(code))] == [1, 1]
    assert list(book.run_table({"c": [code]})["g"]) == [1]
    for other in code + 1, str(code + 1), float(code):
        with pytest.raises(hedgerow.InputError):
            book.run({"c": other})


def test_a_long_answer_is_read_whole():
    book = hedgerow.loads("input p: yes/no goal g rule r: if p then g")
    assert book.run({"p": f"no{' ' * 97}25%"}).certainty("g") == 0.75


@pytest.mark.parametrize(
    ("unit", "same", "other"),
    [
        ("mIU/L", "miu/l", "MIU/L"),
        ("MIU", "miu", "mIU"),
        ("mg", "MG", "Mg"),
        ("mM", "MM", "mm"),
        ("g/L", "g/l", "G/L"),
    ],
)
def test_letter_case_counts_where_it_makes_another_unit(unit, same, other):
    book = hedgerow.loads(f'input x: number unit "{unit}" goal g rule r: if x = 7 then g')
    assert [book.run({"x": text}).certainty("g") for text in (f"7 {unit}", f"7{same}")] == [1, 1]
    for text in f"7 {other}", f"7{other}":
        with pytest.raises(hedgerow.InputError, match=f"not a number in {unit}"):
            book.run({"x": text})


def test_an_answer_is_not_resumed_in_another_unit(consult, folder):
    rules = 'input x: number unit "{}"\ngoal g rule r: if x = 7 then g'
    consult("7", "save t.json", rules=rules.format("mU"))
    assert "was given in mU, and is now in MU" in consult(rules=rules.format("MU"), options=["--resume", "t.json"])
