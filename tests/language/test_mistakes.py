"""A mistake in a rule file is an error that says where, what, and what to do."""

import pytest

import hedgerow

DECLARED = """\
input p: yes/no  input takes(?drug): yes/no  input colour: one of red, green
input age: number 0..120  term young = ramp(40, 20)
goal g  goal dose: number 0..10  term small = ramp(5, 0)
"""


def problems(text):
    with pytest.raises(hedgerow.RuleError) as caught:
        hedgerow.loads(text, "knee.rules")
    return caught.value.diagnostics


# The ¦ marks where the caret should begin.
@pytest.mark.parametrize(
    ("marked", "code", "says"),
    [
        ("rule 1: if ¦agee > 3 then g", "unknown-name", "did you mean `age`?"),
        ("rule 1: if age is ¦yuong then g", "unknown-term", "did you mean `young`?"),
        ("rule 1: if colour is ¦blue then g", "unknown-value", "red, green"),
        ("rule 1: if ¦vrey p then g", "unknown-hedge", "did you mean `very`?"),
        ("rule 1: if ¦takes then g", "wrong-arity", "takes 1 argument, not 0"),
        ("rule 1: if ¦age then g", "wrong-type", "`age is young`"),
        ("rule 1: if ¦colour = red then g", "wrong-type", "write `is`"),
        ("rule 1: if g then ¦p", "wrong-type", "no rule can conclude it"),
        ("rule 1: if ¦g is unknown then h", "wrong-type", "only an input"),
        ("rule 1: if not takes(¦?d) then g", "unsafe-variable", "only under `not`"),
        ("rule 1: if ¦at least 3 of (p, p) then g", "bad-count", "from 1 to 2"),
        ("fact takes2(a) rule 1: if takes2(?d) and ?d = ¦b then g", "unknown-constant", "never stands for `b`"),
        ("fact g cf ¦1.5", "bad-cf", "out of range"),
        ("fact g cf 70 fact g cf ¦1", "mixed-cf", "`cf 70` on line 4 and `cf 1` on line 4"),
        ("fact dose is small fact ¦dose = 3", "mixed-goal", "both terms and formulas"),
        ("fact ¦not dose is small", "against-number", "no evidence against"),
        ("goal ¦n: number fact n = 1 fact n = 2", "missing-combine", "`combine mean`"),
        ("goal ¦n: number term t = ramp(0, 1) fact n is t", "missing-range", "needs a range"),
        ("rule 1: if not ¦h then g rule 2: if g then h", "cycle", "g → h → g"),
        ("rule 1: if very ¦g then g", "cycle", "a hedge"),
        ("rule 1: if g then g fact ¦never g", "cycle", "a veto"),
        ("rule 1: if g then g fact ¦not g", "cycle", "evidence against"),
        ("let a = ¦a + 1", "cycle", "a → a"),
        ("input ¦P: yes/no", "duplicate", "already declared, at line 1"),
        ("rule a: if p then g rule ¦A: if p then g", "duplicate", "already a rule"),
        ("input ¦weight", "missing-type", "add `: yes/no`"),
        ("input w: ¦number 5..1", "bad-range", "must rise"),
        ("input w: number 0..1 default ¦2", "bad-option", "it can be 0 to 1"),
        ("term big = ¦triangle(3, 2, 1)", "bad-shape", "a <= b <= c"),
        ("term big = ¦triangel(1, 2, 3)", "unknown-shape", "did you mean `triangle`?"),
        ("fact g ¦term big = ramp(1, 2)", "misplaced-term", "just below the number"),
        ("set ¦treshold = 0.2", "unknown-setting", "did you mean `threshold`?"),
        ("hedge h = power ¦1e999", "bad-number", "too large"),
        ('¦include "other.rules"', "include", "pass `folder=`"),
        ("title ¦“Knees”", "typographic-quote", "straight double quotes"),
        ('title ¦"Knees', "syntax", "not closed"),
        ("rule 1: if age ¦== 3 then g", "syntax", "write `=`"),
        ("rule 1: if p ¦thn g", "syntax", "did you mean `then`?"),
        ("input ¦first: yes/no", "syntax", "a reserved word"),
        ("fact ¦\u200bg", "syntax", "U+200B"),
        ("¦first match rule 1: if p then g", "syntax", "has no `end`"),
        ("first match rule 1: if p then a(?x) rule 2: if p then ¦a(?y) end", "unsafe-variable", "same variables"),
    ],
)
def test_a_mistake(marked, code, says):
    (problem,) = problems(DECLARED + marked.replace("¦", ""))
    assert (problem.code, problem.line, problem.column) == (code, 4, marked.index("¦") + 1)
    assert says in str(problem)


@pytest.mark.parametrize(
    "value", ["acid-fast", "A+", "+ve", "n/a", "type 1", "18-25", "first-line", "not-known", "1st"]
)
@pytest.mark.parametrize(
    "statement",
    [
        "input stain: one of {}, other",
        'input stain: one of other,  # a note\n  {} ask "Which?"',
        "input stain: one of other default {}",
        "rule 1: if colour in (red, {}) then g",
        "rule 1: if p then colour is {} cf 0.5",
        "fact class(x, {})",
        'test "t": given colour = {} expect g',
    ],
)
def test_a_value_that_needs_quotes(statement, value):
    assert problems(DECLARED + statement.format(value))[0].suggestion.endswith(f'quote it: "{value}"')


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("rule 1: if colour is acid-fast and p then g", 'if this is one value, quote it: "acid-fast"'),
        ("rule 1: if colour is not O- then g", 'if this is one value, quote it: "O-"'),
        ("input s: one of gram positive, other", 'if this is one value, quote it: "gram positive"'),
        ("input blood-pressure: number", "if this is one name, quote it: `blood-pressure`"),
        ("rule 1: if age is > 5 then g", ""),
        ("let double = 2age", ""),
        ("rule 1: if colour is red; then g", "a statement needs no semicolon"),
    ],
)
def test_quotes_are_advised_only_where_they_could_help(text, advice):
    assert problems(DECLARED + text)[0].suggestion == advice


def test_the_whole_message():
    (problem,) = problems(DECLARED + "rule 1:\n  if age is yuong and p then g")
    assert str(problem).splitlines() == [
        "knee.rules:5:13: error[unknown-term]: `age` has no term `yuong`",
        "  5 |   if age is yuong and p then g",
        "    |             ^^^^^ did you mean `young`?",
    ]


def test_one_load_reports_every_mistake_and_none_that_follows_from_another():
    lines = ["input w: nuber", "rule 1: if w > 3 then g", "rule 2: if and then g", "fact g cf 2000", "fact colour"]
    found = [(problem.line, problem.code) for problem in problems(DECLARED + "\n".join(lines))]
    assert found == [(4, "syntax"), (6, "syntax"), (7, "bad-cf"), (8, "wrong-type")]


def test_a_message_cannot_drive_the_terminal():
    assert "\x1b" not in str(problems("rule 1: if `\x1b[2J` then g")[0])
