import json
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, rand_score

import hedgerow

pytestmark = pytest.mark.usefixtures("in_tmp")


@pytest.fixture
def cluster(cli, people):
    def call(*words, table=people):
        table.to_csv("people.csv", index=False)
        return cli("cluster", "people.csv", *words)

    return call


@pytest.mark.parametrize(
    ("method", "form"), [("kmeans", "crisp"), ("ga", "fuzzy"), ("pso-km", "centres"), ("cmeans", "crisp")]
)
def test_the_report_can_be_recomputed_from_the_files(cli, cluster, people, method, form):
    words = f"--columns Age,weight,height --method {method} --form {form} --reference sex --out x.rules --labels l.csv"
    report = json.loads(cluster(*words.split(), "--json").out)
    labels = pd.read_csv("l.csv").cluster
    ruled = hedgerow.load("x.rules").run_table(people).cluster
    assert {row["name"]: row["size"] for row in report["clusters"]} == labels.value_counts().to_dict()
    assert report["rules"]["agreement"] == (ruled == labels).mean() > 0.9
    assert report["reference"]["rand_index"] == pytest.approx(rand_score(people.sex, labels))
    assert report["reference"]["adjusted_rand_index"] == pytest.approx(adjusted_rand_score(people.sex, labels))
    bodies = people[["age", "weight", "height"]]
    centres = pd.DataFrame({row["name"]: row["centre"] for row in report["clusters"]}).T.loc[labels].to_numpy()
    assert report["error"] == pytest.approx((((bodies - centres) / bodies.std(ddof=0)) ** 2).sum().sum())
    assert "3 passed" in cli("test", "x.rules").out
    assert cli("fmt", "x.rules", "--check").status == 0
    assert json.loads(cli("check", "x.rules", "--json").out) == []


def test_an_outcomes_certainty_is_its_share_of_the_cluster(cluster, people):
    people["angle"] = np.random.default_rng(0).choice([10, 20, 40, 65, 70, np.nan], len(people))
    assert cluster("--outcome", "angle,sex", "--cuts", "20,65", "--out", "x.rules", table=people).status == 0
    book = hedgerow.load("x.rules")
    for name, rows in people.groupby(book.run_table(people).cluster):
        result, angles = book.run(rows.iloc[0][["age", "weight", "height"]].to_dict()), rows.angle.dropna()
        assert result.certainty("angle_type is type1") == pytest.approx((angles <= 20).mean())
        assert result.certainty("angle_type is type3") == pytest.approx((angles > 65).mean())
        assert result.certainty("sex is male") == pytest.approx((rows.sex == "male").mean())
        assert f"of {len(angles)} subjects in {name}, {(angles <= 20).sum()} were type1" in book.text
    assert book.run({"age": 24, "weight": 55, "height": 1.6, "angle": 65}).ranked("angle_type") == [("type2", 1)]


def test_the_recorded_command_makes_the_same_file(cli, cluster, in_tmp):
    cluster(
        "-k",
        "4",
        "--method",
        "ga",
        "--seed",
        "3",
        "--fuzzy",
        "--max-rules",
        "5",
        "--outcome",
        "sex",
        "--out",
        "x.rules",
    )
    text = (in_tmp / "x.rules").read_text()
    cli(*shlex.split(text.split("# command: hedgerow ")[1].splitlines()[0]), "--out", "y.rules")
    assert (in_tmp / "y.rules").read_text() == text
    assert text.count("then cluster is") <= 5


def test_missing_values_and_unused_columns_are_reported(cluster, people):
    call = cluster(table=people.assign(patient_id=people.index, age=people.age.mask(people.index < 4)))
    assert "3 clusters of 503 rows" in call.out
    assert "left out: 4 rows with a missing value (age in 4)" in call.out
    assert "sex, patient_id" in call.err


def test_a_slip_in_a_column_of_numbers_is_not_taken_for_text(cluster, people):
    call = cluster(table=people.assign(weight=people.weight.astype(object).mask(people.index == 4, "about 70")))
    assert 'row 5, column `weight`: "about 70" is not a number' in call.err


def test_no_rules_are_written_on_a_column_finer_than_they_can_compare(cluster, people, in_tmp):
    result = cluster("--columns", "age,weight", "--out", "x.rules", table=people.assign(weight=people.weight * 1e-14))
    assert "`weight` varies too little" in result.err
    assert not (in_tmp / "x.rules").exists()


def test_a_rulebase_can_be_the_reference(cluster, people):
    groups = json.loads(cluster("--reference-rules", "tibial", "--json").out)["reference"]["groups"]
    assert groups[0]["size"] == (people.age > 30).sum()


@pytest.mark.parametrize("columns", ["age", "age,weight,height"])
def test_the_plot_shows_clusters_and_convergence(cluster, in_tmp, columns):
    assert cluster("--columns", columns, "--plot", "x.svg").status == 0
    assert all(text in (in_tmp / "x.svg").read_text() for text in ("cluster3 (", "Convergence"))


@pytest.mark.parametrize("form", ["crisp", "fuzzy", "centres"])
def test_odd_column_names_stay_names(cluster, people, form):
    table = people.set_axis(["cluster", "weight (kg)", "$if `x` \x1b[31m$", "then"], axis=1)
    call = cluster(
        "--form", form, "--outcome", "then", "--out", "x.rules", "--plot", "x.svg", table=table.assign(same=1.7)
    )
    assert call.status == 0
    assert "\x1b" not in call.out + call.err
    assert list(hedgerow.load("x.rules").goals) == ["cluster_", "then"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--columns agee", 1, "did you mean `age`"),
        ("--columns age,sex", 1, 'row 1, column `sex`: "male" is not a number'),
        ("--columns age -k 60", 1, "cannot make 60 clusters: the table has only 44 distinct rows"),
        ("--columns age,AGE", 2, "twice"),
        ("--columns age --outcome weight", 1, "give cut points"),
        ("--columns age --outcome age", 2, "both an outcome"),
        ("--outcome sex --cuts 20", 1, "is not a number"),
        ("--outcome height --cuts 2,1", 2, "rising numbers"),
        ("--cuts 20", 2, "needs --outcome"),
        ("--plot x.gif", 2, "must end in"),
        ("--out people.csv", 1, "is an input"),
    ],
)
def test_a_fault_is_named(cluster, in_tmp, words, status, message):
    call = cluster(*words.split())
    assert (call.status, call.out) == (status, "")
    assert message in call.err
    assert [path.name for path in in_tmp.iterdir()] == ["people.csv"]


def test_units_and_words_for_unknown_are_read_as_in_a_run(cli, cluster, people):
    table = people.assign(weight=(people.weight.astype(str) + " kg").mask(people.index == 3, "."))
    assert "3 clusters of 506 rows" in cluster("--form", "centres", "--out", "x.rules", table=table).out
    assert hedgerow.load("x.rules").inputs["weight"].unit == "kg"
    assert cli("run", "x.rules", "--table", "people.csv").status == 0


def test_a_cluster_of_one_gives_nobody_away(cluster, people, in_tmp):
    people.loc[0] = [83, 912.37, 1.613, "withheld_value"]
    people["sign"] = np.where(people.index % 2, "plain", "spotted")
    words = "--columns age,weight -k 3 --form centres --outcome sex,sign --out x.rules"
    call, text = cluster(*words.split(), table=people), (in_tmp / "x.rules").read_text()
    assert "written only roughly" in call.err and "507 of 507 rows" in call.out
    assert not any(private in text for private in ("912", "- 83)", "withheld_value", "of 1 subjects"))


@pytest.mark.parametrize("words", ["--columns age,phone", "--outcome doctor"])
def test_an_identifier_is_not_exported_unless_declared_public(cluster, people, in_tmp, words):
    table = people.assign(phone=3035550100 + people.index // 9, doctor=[f"doc{n % 7}" for n in people.index])
    assert "looks like an identifier" in cluster(*words.split(), "--out", "x.rules", table=table).err
    assert not (in_tmp / "x.rules").exists()
    assert cluster(*words.split(), "--out", "x.rules", "--keep", "phone,doctor", table=table).status == 0


def test_a_column_too_small_to_square_is_named(cluster, people):
    assert "`weight` varies by only" in cluster(table=people.assign(weight=people.weight * 1e-170)).err


def test_reference_rules_take_no_default_beside_a_column_that_could_answer(cluster, people, tmp_path):
    (tmp_path / "own.rules").write_text("""input takes(?drug): yes/no default no goal risk: one of low, high
        rule a: if takes(aspirin) or takes(warfarin) then risk is high""")
    table = people.assign(**{"takes(aspirin)": "no", "warfarin": "yes"})
    refused = cluster("--columns", "age,weight", "--reference-rules", "own.rules", table=table)
    assert refused.status == 1 and "warfarin" in refused.err
