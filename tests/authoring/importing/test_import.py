"""`hedgerow import`. Every system here is made up, and its answers are worked out by hand or by the reference."""

import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hedgerow

from ...inference.reference import defuzzified, shape_at

FIS = """[System]
Name='kiln'
Type='mamdani'
Version=2.0
NumInputs=2
NumOutputs=1
NumRules=2
AndMethod='min'
OrMethod='max'
ImpMethod='min'
AggMethod='max'
DefuzzMethod='centroid'

[Input1]
Name='heat'
Range=[0 10]
NumMFs=2
MF1='low':'trimf',[0 0 8]
MF2='high':'trapmf',[2 10 10 12]

[Input2]
Name='damp'
Range=[0 1]
NumMFs=1
MF1='wet':'trimf',[0 1 1]

[Output1]
Name='gas'
Range=[0 100]
NumMFs=2
MF1='less':'trimf',[0 20 40]
MF2='more':'trimf',[60 80 100]

[Rules]
1 1, 2 (1) : 1
2 0, 1 (0.5) : 1
"""
FCL = """FUNCTION_BLOCK kiln
VAR_INPUT heat : REAL; damp : REAL; END_VAR
VAR_OUTPUT gas : REAL; END_VAR
FUZZIFY heat
  TERM low := (0, 1) (8, 0);
  TERM high := trape 2 10 10 12;
END_FUZZIFY
FUZZIFY damp TERM wet := TRIAN 0 1 1; END_FUZZIFY
DEFUZZIFY gas
  TERM less := trian 0 20 40;
  TERM more := trian 60 80 100;
  METHOD : COG;
  DEFAULT := 0;
END_DEFUZZIFY
RULEBLOCK main
  AND : MIN;
  ACCU : MAX;
  RULE 1 : IF heat IS low AND damp IS wet THEN gas IS more;
  RULE 2 : IF heat IS high THEN gas IS less WITH 0.5;
END_RULEBLOCK
END_FUNCTION_BLOCK
"""
FLL = """Engine: kiln
InputVariable: heat
  description: at the door
  range: 0 10
  term: low Ramp 8 0
  term: high Trapezoid 2 10 inf inf
InputVariable: damp
  range: 0 1
  term: wet Triangle 0 1 1
OutputVariable: gas
  range: 0 100
  aggregation: Maximum
  defuzzifier: Centroid 200
  default: nan
  term: less Triangle 0 20 40
  term: more Triangle 60 80 100
RuleBlock: main
  conjunction: Minimum
  disjunction: Maximum
  implication: Minimum
  activation: General
  rule: if heat is low and damp is wet then gas is more
  rule: if heat is high then gas is less with 0.5
"""
TEXTS = {"fis": FIS, "fcl": FCL, "fll": FLL}
CASE = {"heat": 4, "damp": 0.8}
MORE, LESS = 0.5, 0.125
"""The strengths of the two rules in that case."""


def edited(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return text


def centroid(more, less):
    areas = [level * (2 - level) for level in (more, less)]
    return (80 * areas[0] + 20 * areas[1]) / sum(areas)


def mean(more, less):
    return (80 * more + 20 * less) / (more + less)


SUGENO_FIS = edited(FIS, "mamdani", "sugeno", "centroid", "wtaver")
SUGENO_FIS = edited(SUGENO_FIS, "'trimf',[0 20 40]", "'constant',[20]", "'trimf',[60 80 100]", "'constant',[80]")
SUGENO_FCL = edited(FCL, "trian 0 20 40", "20", "trian 60 80 100", "80", "COG;", "COGS;")
SUGENO_FLL = edited(FLL, "Triangle 0 20 40", "Constant 20", "Triangle 60 80 100", "Constant 80")
SUGENO_FLL = edited(
    SUGENO_FLL, "Centroid 200", "WeightedAverage Automatic", "aggregation: Maximum", "aggregation: none"
)
A_THIRD_RULE = "NumRules=2", "NumRules=3", "(0.5) : 1\n", "(0.5) : 1\n0 1, 2 (0.5) : 1\n"
A_THIRD_FCL_RULE = "END_RULEBLOCK", "RULE 2 : IF damp IS wet THEN gas IS more WITH 0.5; END_RULEBLOCK"


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    path = tmp_path_factory.mktemp("systems") / "system.txt"

    def read(text, *changes, **options):
        path.write_bytes(text if isinstance(text, bytes) else edited(text, *changes).encode())
        return hedgerow.import_file(path, **options)

    return read


def gas(book, case=CASE):
    return pytest.approx(book.run(case).value("gas"), abs=1e-3)


@pytest.mark.parametrize("format", TEXTS)
def test_the_command_writes_a_formatted_file_with_the_same_names(format, cli, tmp_path):
    (source := tmp_path / f"kiln.{format}").write_text(TEXTS[format])
    shown, saved = cli("import", source), cli("import", source, "--out", tmp_path / "kiln.rules")
    assert (shown.status, saved.status, cli("fmt", "--check", tmp_path / "kiln.rules").status) == (0, 0, 0)
    assert (tmp_path / "kiln.rules").read_text() == shown.out
    assert "rule 1: if heat is low and damp is wet then gas is more\n" in shown.out
    assert "Where no rule fires" in saved.err
    assert gas(hedgerow.loads(shown.out)) == centroid(MORE, LESS)
    assert cli("import", source, "--out", source).status == 1 and source.read_text() == TEXTS[format]


@pytest.mark.parametrize("format", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_people_save_it(format, encoding, imported):
    comment = {"fis": "% à la main", "fcl": "(* à la\nmain *) /* x */ // y", "fll": "# à la main"}[format]
    text = f"{comment}\n\n" + TEXTS[format].replace("\n", f" {comment}\r\n").replace("heat", "température").rstrip()
    assert gas(imported(text.encode(encoding)), {"température": 4, "damp": 0.8}) == centroid(MORE, LESS)


def test_another_encoding_matters_only_in_a_name(imported):
    assert gas(imported(("// à la main\n" + FCL).encode("cp1252"))) == centroid(MORE, LESS)
    with pytest.raises(hedgerow.RuleError, match="--encoding cp1252"):
        imported(data := FIS.replace("heat", "température").encode("cp1252"))
    assert "température" in imported(data, encoding="cp1252").inputs


@pytest.mark.parametrize(
    "name", ["room heat (°C)", "if", "unknown", "it's `hot`", 'a "b" #c', "1", "very", "min", "x=y"]
)
def test_any_name(name, imported):
    book = imported(FIS, "'heat'", f"'{name}'", "'low'", f"'{name}'", "'more'", f"'{name}'", "'kiln'", f"'{name}'")
    assert gas(book, {name: 4, "damp": 0.8}) == centroid(MORE, LESS)
    assert name in book.goals["gas"].terms
    assert book.run_table({name: [4], "damp": [0.8]})["gas"][0] == gas(book, {name: 4, "damp": 0.8})


def test_no_control_character_reaches_the_rule_file(imported):
    assert "\x1b" not in imported(FLL, "kiln", "ki\x1b[2Jln", "the door", "the \x1b[2J door").text
    with pytest.raises(hedgerow.RuleError, match="control character"):
        imported(FIS, "'gas'", "'g\x1b[2Jas'")


def test_repeated_names_are_told_apart(imported):
    book = imported(FIS, "'high'", "'low'", "'more'", "'LESS'", "'damp'", "'Heat'")
    assert gas(book, {"heat": 4, "Heat_2": 0.8}) == centroid(MORE, LESS)
    assert "`LESS_2`" in book.text


ANSWERS = {
    "no rule in MATLAB": (FIS, ("(1) :", "(0) :", "(0.5) :", "(0) :"), 50),
    "no rule in Octave": (FIS, ("(1) :", "(0) :", "(0.5) :", "(0) :", "Version=2.0", "Version=1.0"), None),
    "a negative index": (FIS, ("1 1, 2", "1 -1, 2"), centroid(0.2, LESS)),
    "or": (FIS, ("(1) : 1", "(1) : 2", "OrMethod='max'", "OrMethod='probor'"), centroid(0.9, LESS)),
    "no comma": (FIS, (", 2 (", " 2 ("), centroid(MORE, LESS)),
    "a negative width": (FIS, ("'trimf',[0 1 1]", "'gaussmf',[-0.1 1]"), centroid(0.1353353, LESS)),
    "a negative slope": (FIS, ("'trimf',[0 1 1]", "'gbellmf',[-0.4 -1 1]"), centroid(0.2, LESS)),
    "padding": (FIS, ("[0 1 1]", "[0 1 1 0]"), centroid(MORE, LESS)),
    "sides that cross": (FIS, ("'trimf',[0 1 1]", "'trapmf',[0 2 0.5 9]"), centroid(0.4, LESS)),
    "a linear rise": (FIS, ("'trimf',[0 1 1]", "'linsmf',[0.6 1.6]"), centroid(0.2, LESS)),
    "triangles of no width": (FIS, ("0 20 40", "20 20 20", "60 80 100", "80 80 80"), mean(MORE, LESS)),
    "som by size": (FIS, ("centroid", "som", "[0 100]", "[-100 100]", "60 80 100", "-100 -80 -60"), -70),
    "MATLAB adds equal constants": (SUGENO_FIS, A_THIRD_RULE, mean(0.9, LESS)),
    "Octave aggregates them": (SUGENO_FIS, (*A_THIRD_RULE, "[System]", "# mine\n[System]"), mean(MORE, LESS)),
    "MATLAB's index 0": (SUGENO_FIS, ("0, 1 (", "0, 0 ("), 80 * MORE / (MORE + LESS)),
    "linear, past the range": (SUGENO_FIS, ("'constant',[80]", "'linear',[50 -10 8]"), (200 * MORE + 2.5) / 0.625),
    "a weighted sum": (SUGENO_FIS, ("wtaver", "wtsum"), 42.5),
    "Octave's hedges": (SUGENO_FIS, ("1 1, 2", "1.2 1, 2", "0, 1 (", "0, 1.3 ("), mean(0.25, 0.5)),
    "any letter case": (FCL.lower(), ("if heat", "If HEAT"), centroid(MORE, LESS)),
    "no names": (FCL, ("BLOCK kiln", "BLOCK", "RULEBLOCK main", "RULEBLOCK"), centroid(MORE, LESS)),
    "names with spaces": (FCL, ("kiln", "a big kiln"), centroid(MORE, LESS)),
    "a default outside": (FCL, ("more;", "more WITH 0;", "0.5;", "0;", "DEFAULT := 0", "DEFAULT := -1"), -1),
    "terms at one place": (FCL, ("trian 0 20 40", "(7, 1) (7, 1)", "trian 60 80 100", "(7, 0.5)"), 7),
    "ACCU joins singletons": (SUGENO_FCL, A_THIRD_FCL_RULE, mean(MORE, LESS)),
    "no ACCU adds them": (SUGENO_FCL, (*A_THIRD_FCL_RULE, "ACCU : MAX;", ""), mean(0.9, LESS)),
    "and equal formulas": (SUGENO_FCL, (*A_THIRD_FCL_RULE, "80;", "FUNCTION heat * 20;"), mean(MORE, LESS)),
    "by a bounded sum": (
        SUGENO_FCL,
        (*A_THIRD_FCL_RULE, "more WITH 0.5", "more", "MAX", "BSUM", "80;", "FUNCTION LOG(100) * (heat % 3 +39);"),
        mean(1, LESS),
    ),
    "left to right": (
        FCL,
        ("IF heat IS low", "IF damp IS wet OR heat IS low", "wet THEN", "NOT wet THEN"),
        centroid(0.2, LESS),
    ),
    "the last of a pair": (FCL, ("AND : MIN;", "AND : MIN; OR : ASUM;"), centroid(0.4, LESS)),
    "the foot of an upright edge": (FCL, ("(0, 1) (8, 0)", "(4, 0) (4, 1) (8, 0)"), 20),
    "blocks that differ": (
        FCL,
        ("RULE 2 : IF", "END_RULEBLOCK RULEBLOCK b AND : PROD; ACCU : MAX; RULE 1 : IF damp IS wet AND"),
        centroid(MORE, 0.1),
    ),
    "two function blocks": (FCL + FCL.replace("gas", "fuel"), (), centroid(MORE, LESS)),
    "and before or": (
        FLL,
        ("if heat is low", "if damp is wet or heat is low", "wet then", "not wet then"),
        centroid(0.8, LESS),
    ),
    "a hedge on the strength": (FLL, ("is more", "is very more", "is less", "is not less"), centroid(0.25, 0.875)),
    "an S-shaped hedge": (FLL, ("is wet", "is not extremely wet"), centroid(0.08, LESS)),
    "any": (FLL, ("if heat is high", "if heat is any"), 50),
    "heights": (FLL, ("0 1 1\n", "0 1 1 0.5\n", "Trapezoid 2 10 inf inf", "Sigmoid 4 1 0.5"), centroid(0.4, LESS)),
    "a degree by formula": (FLL, ("Triangle 0 1 1", "Function x ^ 2 / 2"), centroid(0.32, LESS)),
    "an earlier release": (
        FLL,
        ("aggregation", "accumulation", "  activation: General\n", "", "implication", "activation"),
        centroid(MORE, LESS),
    ),
    "a locked output": (SUGENO_FLL, ("Constant 80", "Linear 100 0", "default:", "lock-range: true\n  default:"), 100),
    "Tsukamoto": (SUGENO_FLL, ("Constant 80", "Ramp 60 100", "Constant 20", "Ramp 24 -8"), mean(MORE, LESS)),
    "numbers to spare": (FIS, ("[0 1 1]", "[0 1 1 7]"), centroid(MORE, LESS)),
    "smooth sides that cross": (FIS, ("'trimf',[0 1 1]", "'pimf',[0 1.6 0.6 1.4]"), centroid(0.5 * 0.875, LESS)),
    "sides that never meet": (FIS, ("'trimf',[0 1 1]", "'trapmf',[2 3 0 1]"), 20),
    "a bell with no slope": (FIS, ("'trimf',[0 1 1]", "'gbellmf',[1 0 9]", "[0 0 8]", "[0 4 8]"), centroid(0.5, LESS)),
    "no premise under and": (FIS, ("2 0, 1 (0.5)", "0 0, 1 (0.25)"), centroid(MORE, 0.25)),
    "no premise under or": (FIS, ("2 0, 1 (0.5) : 1", "0 0, 1 (0.5) : 2"), 80),
    "only a term outside the range fires": (FIS, ("60 80 100", "100 120 140", "(0.5)", "(0)"), 50),
    "the opposite of such a term": (
        FIS,
        ("0 20 40", "100 120 140", "0, 1 (", "0, -1 ("),
        (625 + 80 * 10.3125) / 22.8125,
    ),
    "a sum of the index 0": (SUGENO_FIS, ("wtaver", "wtsum", "1, 2 (", "1, 0 (", "(0.5)", "(0)"), 0),
    "a range of one number": (SUGENO_FIS, ("[0 100]", "[7 7]", "(1)", "(0)", "(0.5)", "(0)"), 7),
    "a remainder first": (SUGENO_FCL, ("80;", "FUNCTION 20 * 9 % 5;"), mean(MORE, LESS)),
    "powers from the left": (SUGENO_FCL, ("80;", "FUNCTION 2 ^ 3 ^ 2 + heat * heat;"), mean(MORE, LESS)),
    "a signed number": (SUGENO_FCL, ("80;", "FUNCTION -2 ^ 2 * 20;"), mean(MORE, LESS)),
    "fuzzylite's sign": (SUGENO_FLL, ("Constant 80", "Function 5 * ~heat ^ 2"), mean(MORE, LESS)),
    "an input's function is a singleton": (FCL, ("TRIAN 0 1 1", "FUNCTION damp / 2"), 20),
    "which it can be at": (FCL, ("TRIAN 0 1 1", "FUNCTION heat / 5"), centroid(MORE, LESS)),
    "a block replaces its namesake": (FCL, ("RULE 2", "END_RULEBLOCK RULEBLOCK main RULE 2"), 20),
    "an output is read at its default": (
        FCL,
        ("IF heat IS high", "IF gas IS less", "DEFAULT := 0", "DEFAULT := 10"),
        centroid(MORE, 0.25),
    ),
    "a weight above 1": (FCL, ("WITH 0.5", "WITH 3"), centroid(MORE, 0.75)),
    "which is clipped": (SUGENO_FCL, ("WITH 0.5", "WITH 8"), mean(MORE, 1)),
    "missing semicolons": (FCL.replace(";\n", "\n"), ("DEFAULT :=", "DEFAULT ="), centroid(MORE, LESS)),
    "an unused term of another kind": (SUGENO_FCL, ("METHOD", "TERM odd := trian 1 2 3; METHOD"), mean(MORE, LESS)),
    "an input named like the output": (
        FCL,
        ("REAL; END_VAR\nFUZZIFY", "REAL; END_VAR VAR_INPUT GAS : REAL; END_VAR FUZZIFY GAS END_FUZZIFY FUZZIFY"),
        centroid(MORE, LESS),
    ),
    "a shared input's ranges": (
        FCL + edited(FCL, "gas", "fuel", "heat : REAL;", "heat : REAL; RANGE := (0 .. 2);"),
        (),
        centroid(MORE, LESS),
    ),
    "fuzzylite's remainder": (SUGENO_FLL, ("Constant 80", "Function (heat - 24) % 100"), mean(MORE, LESS)),
    "equal constants stay apart": (
        SUGENO_FLL,
        (
            *("aggregation: none", "aggregation: Maximum", "Constant 80", "Constant 80\n  term: most Constant 80"),
            *("with 0.5", "with 0.5\n  rule: if damp is wet then gas is most"),
        ),
        mean(MORE + 0.8, LESS),
    ),
    "a threshold on the weighted strength": (FLL, ("General", "Threshold >= 0.2"), 80),
    "which both rules pass": (FLL, ("General", "Threshold > 0.1"), centroid(MORE, LESS)),
    "a default where the term is out of range": (FLL, ("60 80 100", "160 180 200", "0.5", "0", "nan", "3"), 3),
    "the opposite of an upturned bell": (
        FIS,
        ("'trimf',[60 80 100]", "'gbellmf',[1 -9 50]", ", 2 (", ", -2 (", "(0.5)", "(0)"),
        50,
    ),
    "the foot of an upright S": (FLL, ("Triangle 0 1 1", "SShape 0.8 0.8"), 20),
    "and of an upright pi": (FLL, ("Triangle 0 1 1", "PiShape 0.8 0.8 0.9 1"), 20),
    "spaces that do not break": (FLL, ("if heat is low", "if\xa0heat\xa0is\xa0low"), centroid(MORE, LESS)),
    "a disabled input": (FLL, ("range: 0 1\n", "range: 0 1\n  enabled: false\n", "is wet", "is not wet"), 20),
    "a constant in an outline": (FLL, ("Triangle 0 20 40", "Constant 0.1", "gas is more", "gas is less"), 50),
    "a premise about an output": (FLL, ("if heat is high", "if gas is more"), centroid(MORE, 0.25)),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_the_answer_of_its_own_tool(name, imported):
    text, changes, answer = ANSWERS[name]
    book = imported(text, *changes)
    assert gas(book) == answer
    assert book.run({"damp": 0.8}).value("gas") in (None, answer)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (edited(SUGENO_FLL, "WeightedAverage", "WeightedSum"), "default: nan", "default: 3\n  enabled: false"),
        (FCL, "METHOD", "ENABLED : false; METHOD"),
        (FIS, "Name='gas'", "Name='gas'\nEnabled=0"),
    ],
    ids=["fll", "fcl", "fis"],
)
def test_a_disabled_output_has_no_value(text, old, new, imported):
    book = imported(text, old, new)
    assert book.run(CASE).value("gas") is None
    assert "`gas` is disabled" in book.text


def test_the_header_says_that_formulas_which_meet_are_not_joined(imported):
    changes = "80;", "FUNCTION heat * 5;", "METHOD", "TERM most := 99; METHOD"
    assert "two different formulas" in imported(SUGENO_FCL, *changes).text
    assert "two different formulas" not in imported(SUGENO_FCL, *changes, "ACCU : MAX", "ACCU : SUM").text


def test_the_tool_can_be_named(imported):
    assert gas(imported(SUGENO_FIS, *A_THIRD_RULE, tool="Octave")) == mean(MORE, LESS)
    assert "--tool octave" in " ".join(imported(SUGENO_FIS, *A_THIRD_RULE).text.replace("#", "").split())
    with pytest.raises(hedgerow.InputError, match="matlab"):
        imported(FIS, tool="jfuzzylogic")


def test_a_system_with_no_rules_or_no_outputs(imported):
    assert imported("FUNCTION_BLOCK a DEFUZZIFY y DEFAULT := 1; END_DEFUZZIFY END_FUNCTION_BLOCK").run().value("y") == 1
    text = (
        "FUNCTION_BLOCK a FUZZIFY x TERM t := 2; TERM u := SINGLETONS (1, 0.5) (3, 1); END_FUZZIFY END_FUNCTION_BLOCK"
    )
    assert [*imported(text).inputs["x"].terms] == ["t", "u"]


@pytest.mark.parametrize(
    ("text", "old", "new", "code", "words"),
    [
        (FLL, "default: nan", "lock-previous: true", "unsupported", "previous value"),
        (FCL, "DEFAULT := 0", "DEFAULT := NC", "unsupported", "previous value"),
        (FCL, "(8, 0)", "(damp, 0)", "unsupported", "variable parameter `damp`"),
        (edited(FCL, "DEFAULT := 0;", ""), "IF heat IS high", "IF gas IS more", "unsupported", "previous value"),
        (edited(FCL, "AND : MIN", "ACT : PROD"), "WITH 0.5", "WITH 2", "unsupported", "weight 2"),
        (FLL, "Triangle 0 20 40", "Constant 20", "unsupported", "as a degree"),
        (FIS, "[0 0 8]", "[0 0 8],[0.8],[0.2 0.2]", "unsupported", "type-2"),
        (FIS, "Version=2.0", "TypeReductionMethod='karnikmendel'", "unsupported", "type-2"),
        (FIS, "'trapmf'", "'mymf'", "unsupported", "`mymf`"),
        (FIS, "'centroid'", "'mine'", "unsupported", "`mine`"),
        (FIS, "(0.5)", "(1.5)", "unsupported", "weight 1.5"),
        ("# Octave's\n" + FIS, "2 0, 1", "0 0, 1", "unsupported", "no premise"),
        (FLL, "General", "Highest 2", "unsupported", "Highest"),
        (SUGENO_FLL, "Constant 20", "Function atan(heat)", "unsupported", "`atan`"),
        (SUGENO_FLL, "Constant 20", "Function gas + 1", "unsupported", "previous case"),
        (FLL, "Triangle 0 20 40", "Gaussian 20 5 0.5", "unsupported", "height"),
        (FLL, "if heat is high", "if " + "not " * 500 + "heat is high", "unsupported", "deeper"),
        (FIS, "2 0, 1", "3 0, 1", "damaged", "index 3"),
        (FIS, "2 0, 1", "2, 1", "damaged", "2 inputs"),
        (FIS, "NumRules=2", "NumRules=3", "damaged", "has 2 rules"),
        (FIS, "[0 0 8]", "[0 8]", "damaged", "3 numbers"),
        (FIS, "Range=[0 10]", "Range=[10 0]", "damaged", "rise"),
        (FIS, "[0 0 8]", "[0 0 8", "syntax", "cannot stand here"),
        (FCL, "IS high", "IS hihg", "damaged", "did you mean `high`"),
        (FCL, "METHOD :", "METHID :", "syntax", "`METHID`"),
        (FLL, "range: 0 100", "rnage: 0 100", "damaged", "did you mean `range`"),
        (FLL, "high then", "high", "syntax", "expected"),
    ],
    ids=lambda value: value[:12],
)
def test_a_refusal_names_the_cause_and_its_line(text, old, new, code, words, imported):
    with pytest.raises(hedgerow.RuleError) as caught:
        imported(text, old, new)
    (problem,) = caught.value.diagnostics
    assert (problem.code, problem.line) == (code, text[: text.index(old)].count("\n") + 1)
    assert words in problem.advised


@settings(max_examples=300)
@given(st.sampled_from([*TEXTS.values(), SUGENO_FIS, SUGENO_FCL, SUGENO_FLL]), st.randoms(use_true_random=True))
def test_damage_never_gives_a_traceback_or_an_error_in_the_written_rules(imported, text, random):
    pieces = re.findall(r"\w+|\s+|.", text)
    for _ in range(random.randint(1, 3)):
        odd = ["", "", "-1", "0", "1e999", "1e200", "nan", "inf", ".", "not ", "\n", random.choice(pieces)]
        pieces[random.randrange(len(pieces))] = random.choice(odd)
    try:
        imported("".join(pieces))
    except hedgerow.RuleError as error:
        assert all(problem.file.endswith("system.txt") for problem in error.diagnostics), error
    except hedgerow.HedgerowError as error:
        assert "is not a FIS, FCL or FLL file" in str(error)


SPELLINGS = [
    (("gaussian2", (3, 1, 5, 2)), "'gauss2mf',[1 3 2 5]", "gauss2 3 1 5 2", "GaussianProduct 3 1 5 2"),
    (("gaussian", (3, 2)), "'gaussmf',[2 3]", "gauss 3 2", "Gaussian 3 2"),
    (("bell", (6, 2, 3)), "'gbellmf',[2 3 6]", "gbell 2 3 6", "Bell 6 2 3"),
    (("sigmoid", (6, -2)), "'sigmf',[-2 6]", "sigm -2 6", "Sigmoid 6 -2"),
    (("sigmoid_difference", (2, 3, 7, 3)), "'dsigmf',[3 2 3 7]", "dsigm 3 2 3 7", "SigmoidDifference 2 3 3 7"),
    (("sigmoid_product", (2, 3, 7, -1)), "'psigmf',[3 2 -1 7]", "SigmoidProduct 2 3 -1 7", "SigmoidProduct 2 3 -1 7"),
    (("cosine", (4, 8)), "'cosinemf',[4 8]", "cosine 4 4", "Cosine 4 8"),
    (("pi", (1, 3, 5, 9)), "'pimf',[1 3 5 9]", "PiShape 1 3 5 9", "PiShape 1 3 5 9"),
]
OPERATORS = [
    (("product", "probsum"), ("prod", "probor"), ("PROD", "PROBOR"), ("AlgebraicProduct", "AlgebraicSum")),
    (("min", "sum"), ("min", "sum"), ("MIN", "SUM"), ("Minimum", "UnboundedSum")),
    (
        ("einstein", "bounded"),
        ("einstein_product", "bounded_sum"),
        ("EPROD", "NSUM"),
        ("EinsteinProduct", "BoundedSum"),
    ),
]


@pytest.mark.parametrize("seed", range(len(SPELLINGS)))
def test_one_system_in_three_formats_agrees_with_the_reference(seed, imported):
    random = Random(seed)
    (low, *lows), (less, *lesses) = SPELLINGS[seed], random.choice(SPELLINGS)
    (implication, accumulation), fis, fcl, fll = random.choice(OPERATORS)
    texts = [
        edited(FIS, "ImpMethod='min'", f"ImpMethod='{fis[0]}'", "AggMethod='max'", f"AggMethod='{fis[1]}'"),
        edited(FCL, "ACCU : MAX", f"ACT : {fcl[0]}; ACCU : {fcl[1]}", "METHOD", "RANGE := (0..100); METHOD"),
        edited(FLL, "implication: Minimum", f"implication: {fll[0]}", "aggregation: Maximum", f"aggregation: {fll[1]}"),
    ]
    places = (
        ("'trimf',[0 0 8]", "'trimf',[0 20 40]"),
        ("(0, 1) (8, 0)", "trian 0 20 40"),
        ("Ramp 8 0", "Triangle 0 20 40"),
    )
    books = [imported(text, a, x, b, y) for text, (a, b), x, y in zip(texts, places, lows, lesses, strict=True)]
    heat = random.uniform(2, 7)
    parts = [(("triangle", (60, 80, 100)), [], min(float(shape_at(*low, heat)), 0.8)), (less, [], (heat - 2) / 16)]
    truth = defuzzified(parts, (0, 100), implication, accumulation, "centroid", 50_000)
    assert [gas(book, {"heat": heat, "damp": 0.8}) for book in books] == [truth] * 3
