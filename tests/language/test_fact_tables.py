"""`fact … from "table.csv"`. All rules and tables are synthetic."""

import pickle

import pytest

import hedgerow

RULES = """
input takes(?drug): yes/no default no open
fact clash(?drug, ?other) from "facts.csv"
goal avoid(?drug)
rule r: if takes(?a) and clash(?a, ?b) then avoid(?b)
"""
CLEAN = "drug,other,cf,because\nalpha,beta,0.8,It bleeds.\nalpha,gamma,,\n"


@pytest.fixture
def load(tmp_path):
    def load(table, rules=RULES, encoding="utf-8"):
        (tmp_path / "facts.csv").write_bytes(table.encode(encoding))
        return hedgerow.loads(rules, folder=tmp_path)

    return load


def avoided(book):
    result = book.run({"takes": ["alpha"]})
    return [result.certainty(f"avoid({drug})") for drug in ("beta", "gamma")]


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN.replace(",", "\t"),
        "Drug;OTHER;CF\nAlpha;beta;0,8\nalpha;Gamma;1\n",
        "Interactions, made up\n\n" + CLEAN + ",,,\n\n",
        'note, other, drug, cf\n"two\nlines", beta , alpha, 80%\n,gamma,alpha\n',
        CLEAN + CLEAN,
    ],
)
def test_a_table_reads_alike_however_it_was_saved(load, table):
    assert avoided(load(table)) == [0.8, 1]
    assert avoided(load(table.removeprefix("\ufeff"), encoding="utf-16")) == [0.8, 1]


def test_a_rulebase_holds_its_table(load, tmp_path):
    book = load(CLEAN)
    (tmp_path / "facts.csv").unlink()
    assert avoided(pickle.loads(pickle.dumps(book))) == [0.8, 1]
    result = book.run({"takes": ["alpha"]})
    assert "It bleeds." in str(result.how("avoid(beta)"))
    assert {"name": "facts.csv", "text": CLEAN} in result.trace()["rules"]["files"]


def test_values_come_from_the_column_of_their_own_name(load):
    rules = """infer most(?drug): number unit "mg"  infer route(?drug): one of oral, skin
        fact most(?drug) from "facts.csv"  fact route(?drug) from "facts.csv"  fact risky(?drug) from "facts.csv"
        goal limit(?drug) = most(?drug)  goal swallow(?drug)
        rule r: if route(?d) is oral and not risky(?d) then swallow(?d)"""
    result = load("drug,most,route,risky\nalpha,4 g,Oral,no\nbeta,,oral,yes\ngamma,5,skin,N\n", rules).run()
    assert [result.value(f"limit({drug})") for drug in ("alpha", "beta", "gamma")] == [4000, None, 5]
    assert [result.value(f"swallow({drug})") for drug in ("alpha", "beta", "gamma")] == [1, 0, 0]


def test_rows_combine_with_rules_as_written_facts_do(load):
    more = " rule s: if takes(alpha) then clash(alpha, beta) cf 0.5"
    book = load("drug,other,cf\nalpha,beta,0.8\nalpha,gamma,0.9\nalpha,gamma,-0.5\n", RULES + more)
    assert avoided(book) == pytest.approx([0.9, 0.8])


@pytest.mark.parametrize(
    ("table", "line", "words"),
    [
        ("drug,othr\na,b\n", 1, "no column `other`"),
        ("", 1, "no column `drug`"),
        ("drug,other\n", 1, "has 0 rows"),
        ("drug,other,Other\na,b,c\n", 1, "two columns"),
        ("drug,other,certainty\na,b,0.5\n", 1, "would not be read"),
        ("title\ndrug,other\na,b\n\na,\n", 5, "an empty cell is not a name"),
        ("drug,other\na,#N/A\n", 2, "is not a name"),
        ('drug,other\na,"b; c"\n', 2, "several names"),
        ("drug,other\na,b,c\n", 2, "3 cells"),
        ('drug,other\na,b\na,"c\na,d\n', 3, "quote"),
        ("drug,other,cf\na,b,high\n", 2, "out of range"),
        ("drug,other,cf\na,b,70\na,c,1\n", 3, "different scales"),
        ("drug,other,clash\na,b,yes\na,c,\n", 3, "not yes or no"),
    ],
)
def test_a_fault_names_its_line(load, table, line, words):
    with pytest.raises(hedgerow.RuleError) as caught:
        load(table)
    (fault,) = caught.value.diagnostics
    assert (fault.file.endswith("facts.csv"), fault.line) == (True, line) and words in fault.message


def test_a_number_has_one_value(load):
    with pytest.raises(hedgerow.RuleError, match=r"gives `most\(a\)` another value"):
        load("drug,most\na,1\na,2\n", 'goal most(?drug): number fact most(?drug) from "facts.csv"')


def test_a_table_is_found_as_an_include_is(load):
    with pytest.raises(hedgerow.RuleError, match="pass `folder=`"):
        hedgerow.loads(RULES)
    with pytest.raises(hedgerow.RuleError, match=r"did you mean `facts\.csv`") as caught:
        load(CLEAN, RULES.replace("facts.csv", "fact.csv"))
    assert len(caught.value.diagnostics) == 1


def _most(folder, table):
    (folder / "limits.csv").write_text(table)
    rules = 'goal most(?dye): number unit "mg"\nfact most(?dye) from "limits.csv"'
    result = hedgerow.loads(rules, folder=folder).run()
    return [result.value(f"most({dye})") for dye in ("red", "blue")]


@pytest.mark.parametrize("unit", ["Unit", "most_unit"])
def test_a_column_gives_each_row_its_unit(tmp_path, unit):
    assert _most(tmp_path, f"dye,most,{unit}\nred,2,g\nblue,7,\n") == [2000, 7]


def test_a_point_is_in_doubt_beside_decimal_commas(tmp_path):
    assert _most(tmp_path, "dye;most\nred;1,5\nblue;1,250\n") == [1.5, 1.25]
    with pytest.raises(hedgerow.RuleError, match="could be"):
        _most(tmp_path, "dye;most\nred;1,5\nblue;1.000\n")
