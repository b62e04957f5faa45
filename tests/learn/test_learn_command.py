import hashlib
import json
import runpy
import shlex

import pytest

import hedgerow
from hedgerow.cli.options import training

SHIPPED = [f"{name}{suffix}" for name in ("hepatitis", "wbcd", "wdbc") for suffix in ("", "-list")]


def test_the_headers_command_makes_the_file_again(cli, data, form, tmp_path, monkeypatch):
    out = tmp_path / "x.rules"
    options = "--form", form, "--seed", 3, "--class-weight", "die=2", "--ignore", "Histology"
    call = cli("learn", "evoc", data / "hepatitis.csv", "--target", "Class", *options, "--out", out)
    assert (call.status, call.out) == (0, "")
    assert "of the 155 training rows" in call.err
    text = out.read_text()
    assert hashlib.sha256((data / "hepatitis.csv").read_bytes()).hexdigest() in text
    monkeypatch.chdir(data)
    assert cli(*shlex.split(text.split("# command: hedgerow ")[1].splitlines()[0])).out == text


@pytest.mark.parametrize("name", ["heart", "dermatology"])
def test_a_learned_file_is_formatted_and_draws_no_warning(cli, data, form, name, tmp_path):
    target, out = (data / f"{name}.csv").read_text().splitlines()[0].split(",")[-1], tmp_path / "x.rules"
    cli("learn", "evoc", data / f"{name}.csv", "--target", target, "--form", form, "--out", out)
    assert [cli(*words, out).status for words in (["fmt", "--check"], ["check", "--strict"], ["test"])] == [0, 0, 0]


def test_the_teacher_is_reported(cli, data):
    call = cli("learn", "evoc", data / "hepatitis.csv", "--target", "class", "--teacher", "mlp")
    assert "agrees with the network on 9" in call.err


def test_a_long_run_shows_progress(cli, data, form, monkeypatch):
    monkeypatch.setattr(training, "_QUIET_SECONDS", 0)
    assert "% evolving rules" in cli("learn", "evoc", data / "wbcd.csv", "--target", "class", "--form", form).err


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("x,outcome\n1,a\n2,b\n", "outcom", "did you mean `outcome`?"),
        ("x,outcome\n1,a\n2,a\n", "outcome", "only one class, `a`"),
        ("x,outcome\n", "outcome", "no rows"),
        ("outcome\na\nb\n", "outcome", "no column to learn from"),
        ("x,y\n" + "".join(f"{n % 7},{n / 3}\n" for n in range(60)), "y", "holds no classes"),
    ],
)
def test_a_bad_table_leaves_the_old_file(cli, tmp_path, text, target, message):
    (table := tmp_path / "t.csv").write_text(text)
    (out := tmp_path / "x.rules").write_text("old")
    call = cli("learn", "evoc", table, "--target", target, "--out", out)
    assert (call.status, out.read_text()) == (1, "old")
    assert message in call.err


def test_zero_and_one_are_no_and_yes_unless_they_are_counts(cli, form, tmp_path):
    def rules(yes, no, *options):
        (table := tmp_path / "t.csv").write_text("rash,state\n" + f"{yes},ill\n{no},well\n" * 10 + ",well\n")
        return cli("learn", "evoc", table, "--target", "state", "--form", form, *options).out.split("\ntitle")[1]

    assert rules(1, 0) == rules("yes", "no")
    assert "input rash: number" in rules(1, 0, "--numeric", "rash")


def test_a_list_of_columns_may_be_blank_unless_it_says_what_to_use(cli, learn, data):
    columns = {"x": range(20), "state": ["low"] * 10 + ["high"] * 10}
    assert learn(columns, "--ignore", "", "--nominal", "", "--numeric", " ", "--keep", "").status == 0
    assert "name one or more columns" in cli("cluster", data / "bdims.csv", "--columns", "").err


def test_the_table_is_never_overwritten(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text("x,y\n1,a\n2,b\n")
    assert cli("learn", "evoc", table, "--target", "y", "--out", table).status == 1
    assert table.read_text() == "x,y\n1,a\n2,b\n"


def test_a_table_saved_the_european_way_gives_the_same_rules(cli, data, tmp_path):
    text = (data / "hepatitis.csv").read_text().replace(",", ";").replace(".", ",").replace("?", "")
    (tmp_path / "hepatitis.csv").write_text(text, "utf-16", newline="\r\n")
    ours, theirs = (cli("learn", "evoc", at / "hepatitis.csv", "--target", "class").out for at in (data, tmp_path))
    assert ours[ours.index("# seed") :] == theirs[theirs.index("# seed") :]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_rulebase_asks_questions_and_fits_its_data(cli, data, name):
    book = hedgerow.load(name)
    assert all(symbol.ask and symbol.label and symbol.help for symbol in book.inputs.values())
    assert "histology" not in book.inputs
    table = data / f"{name.removesuffix('-list')}.csv"
    assert hashlib.sha256(table.read_bytes()).hexdigest() in book.text
    figures = json.loads(cli("evaluate", name, table, "--json").out)
    assert figures["undetermined"] == 0
    assert figures["accuracy"] > (0.85 if "hepatitis" in name else 0.95)


def test_one_command_regenerates_the_shipped_rulebases(data, table, tmp_path, monkeypatch):
    """Not byte for byte, since another processor's rounding can send the search another way."""
    monkeypatch.setattr("sys.argv", ["learn_shipped.py", str(tmp_path)])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(data.parent / "learn_shipped.py", run_name="__main__")
    for name in SHIPPED:
        books, (X, _) = map(hedgerow.load, (name, tmp_path / f"{name}.rules")), table(name.removesuffix("-list"))
        (header, values), (new_header, new_values) = (
            (b.text.split("\ninput")[0], b.run_table(X)["class"]) for b in books
        )
        assert new_header == header
        assert (new_values == values).mean() > 0.85


@pytest.mark.parametrize("words", [["learn", "evoc", "t.data", "--target", "state"], ["cluster", "t.data", "-k", "2"]])
def test_the_recorded_command_names_the_columns_of_a_table_with_no_header(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.data").write_text("".join(f"{n}.5,{n % 4},{'ab'[n > 20]}\n" for n in range(40)))
    assert cli(*words, "--names", 'dose,"visits, all",state', "--out", "x.rules").status == 0
    text = (tmp_path / "x.rules").read_text()
    cli(*shlex.split(text.split("# command: hedgerow ")[1].splitlines()[0]), "--out", "y.rules")
    assert (tmp_path / "y.rules").read_text() == text


def test_what_arff_declares_nominal_is_a_choice(cli, tmp_path):
    header = "@relation r\n@attribute kind {1,2,3}\n@attribute state {a,b}\n@data\n"
    (table := tmp_path / "t.arff").write_text(header + "1,a\n2,b\n3,a\n" * 10)
    assert "input kind: one of 1, 2, 3" in cli("learn", "evoc", table, "--target", "state").out
