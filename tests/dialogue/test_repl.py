import json
import re

import pytest

import hedgerow
from hedgerow.dialogue.commands import completions
from hedgerow.dialogue.session import Session

KNOWN = "takes(warfarin)=no", "takes(aspirin)=no", "takes(lithium)=no", "age=70", "fever=no", "pain=severe"


def after(transcript, typed):
    return transcript.partition(f"> {typed} ")[2].partition(" > ")[0]


def test_the_tibial_consultation_asks_cheap_questions_first_and_explains_the_risk(consult):
    out = consult("24", "55 kg", "1,70", "unknown", "", "", "", rules="tibial", options=["--steps", "full"])
    places = [re.search(rf"[ (]{name}\)?: ", out).start() for name in ("age", "weight", "height", "rter")]
    assert places == sorted(places)
    assert "taken as 1.7 m" in out
    assert f"so rter_pathological {66 / 249:.4f}" in out
    assert out.index("population risk, not a finding: ") > places[-1]
    assert "Next: right tibial external rotation, right" in out and "any one of these could change a conclusion" in out


def test_steps_show_memberships_hedges_and_combinations_with_their_arithmetic(consult):
    out = consult("steps full", "70", given=[*KNOWN[:3], "fever=yes", "pain=severe"])
    assert "age is old 0.50 = (70 − 60) / (80 − 60)" in out
    assert "age is very old 0.25 = 0.50²" in out
    assert "so not painkiller 0.125 = 0.25 × cf 0.50" in out
    assert "(0.90 − 0.125) / (1 − 0.125)" in out


def test_each_rule_that_fires_has_one_line_unless_steps_are_off(consult):
    given = *KNOWN[:3], "fever=yes", "pain=severe"
    steps = after(consult("70", given=given), "70").partition("Conclusions")[0]
    assert (steps.count("rule frail"), "cf 0.50" in steps) == (1, False)
    for out in consult("steps off", "70", given=given), consult("70", given=given, options=["--steps=off"]):
        assert after(out, "70").startswith("Conclusions")


def test_why_one_and_not_another_next_and_summary(consult):
    out = consult("why acute not icu", "why ward is not icu", "summary", "next", given=KNOWN)
    assert "leads ward is icu" in after(out, "why acute not icu")
    assert "2 >= 3 fails" in after(out, "why ward is not icu")
    assert after(out, "summary").startswith("ward is acute.")
    assert after(out, "next").startswith("No missing answer")
    assert after(consult("next", given=KNOWN[:5]), "next").startswith("pain: this alone could change")


@pytest.mark.parametrize(
    ("declaration", "premise", "typed", "certainty"),
    [
        ("yes/no", "x", "Y", "1.00"),
        ("yes/no", "not x", "n", "1.00"),
        ("yes/no", "x", "70%", "0.70"),
        ("yes/no", "x", "yes 70%", "0.70"),
        ("one of neg, pos", "x is pos", "neg 80%, pos 20%", "0.20"),
        ("one of quiet, loud", "x is quiet", "q", "1.00"),
        ("one of slow, very_slow", "x is very_slow", "Very  slow", "1.00"),
        ("one of slow, very_slow", "x is very_slow", "very slow 80%, slow 20%", "0.80"),
        ("one of stage_0, other", "x is stage_0", "stage 0", "1.00"),
        ("one of sure, unsure", "x is unsure", "unsure", "1.00"),
        ("one of done, undone", "x is done", "done", "1.00"),
        ('number unit "m"', "x = 1.7", "1,70 m", "1.00"),
        ("yes/no default yes", "x", "", "1.00"),
    ],
)
def test_answers(consult, declaration, premise, typed, certainty):
    out = consult(typed, rules=f"input x: {declaration}\ngoal g\nrule r: if {premise} then g")
    assert f"→ g ({certainty})" in out


@pytest.mark.parametrize("line", ["don't know", "I don’t know", "not sure"])
@pytest.mark.parametrize("name", ["age", "fever", "pain", "takes"])
def test_dont_know_is_unknown(consult, name, line):
    out = consult(f"change {name}", line, "facts", given=KNOWN)
    assert f"{name} unknown" in after(out, "facts")


def test_a_bad_or_empty_answer_is_explained_and_asked_again(consult):
    out = consult("200", "", "hlep", "70", given=[*KNOWN[:3], *KNOWN[4:]])
    assert "200 is outside its range, 0 to 120 years" in out
    assert "type an answer, or `unknown`" in out
    assert "Did you mean the command `help`?" in out
    assert out.count("How old?") == 4


def test_a_slash_makes_a_command_of_a_word_that_is_also_an_answer(consult):
    assert "take back the last answer" in consult("/help", given=KNOWN[:5])
    assert "take back the last answer" not in consult("help", given=KNOWN[:5])


def test_a_list_is_asked_once_and_its_veto_is_named(consult):
    out = consult("warf, aspirin", given=KNOWN[3:])
    assert out.count("Does the patient take any drug?") == 1
    assert "→ danger (0.90)" in out
    assert "painkiller: ruled out" in out
    assert "It could bleed." in out.partition("Conclusions")[2]


def test_subjects_are_asked_for_by_name(consult):
    rules = "input gram(?organism): one of neg, pos\ngoal g(?organism)\nrule r: if gram(?o) is neg then g(?o) cf 0.6"
    out = consult("o1, o2", "neg", "pos", rules=rules)
    assert "Name each organism" in out
    assert "g(o1): evidence for" in out
    assert "Not supported: g(o2)" in out


def test_why_gives_the_chain_up_to_the_goal(consult):
    rules = "input x: yes/no\ngoal g\nrule near: if x then step\nrule far: if step then g cf 0.5"
    expected = "x is needed by: rule near: if x then step rule far: if step then g cf 0.5 g is a goal."
    assert expected in consult("why", rules=rules)


def test_review_commands(consult):
    lines = "how painkiller", "why not ward is icu", "flip", "rule frail", "facts", "plot age", "what if fever = yes"
    out = consult(*lines, "done", given=KNOWN)
    assert "100% of the evidence against" in out
    assert "2 >= 3 fails, by 1" in out
    assert "fever = yes (now no) would make it icu" in out
    assert "ward.rules:18 rule frail: if age is very old" in out
    assert "age 70 years" in after(out, "facts")
    assert "▲" in after(out, "plot age")
    assert "ward acute, 1.00 icu, 1.00" in after(out, "what if fever = yes")
    assert "ward: acute" in after(out, "done")


@pytest.mark.parametrize(
    "text", ["age = 20, pain = mild 80%, severe=20%", "age is 20 and pain is mild 80%, severe 20%"]
)
def test_what_if_takes_several_answers_with_commas_of_their_own(consult, text):
    assert "home, 1.00" not in consult(given=KNOWN)
    assert "home, 1.00" in consult(f"what if {text}", given=KNOWN)


def test_deep_proofs_fold_and_can_be_opened(consult):
    rules = "input s0: yes/no\ngoal s9\n" + "\n".join(f"rule r{i}: if s{i} then s{i + 1} cf 0.9" for i in range(9))
    folded = consult("how", rules=rules, given=["s0=yes"])
    assert "[+ how s6]" in folded
    assert "rule r0" not in folded
    assert "rule r0" in consult("how s9 all", rules=rules, given=["s0=yes"])


def test_change_undo_and_restart(consult):
    out = consult("change age", "", "change fever", "yes", "undo", "restart", "undo", given=KNOWN)
    assert "Enter keeps 70 years" in out
    assert "ward acute, 1.00 icu, 1.00" in after(out, "yes")
    assert "ward: acute" in after(out, "undo")
    assert "?" in after(out, "restart")
    assert "ward: acute" in out.rpartition("> undo")[2]


def test_prove_asks_only_what_bears_on_a_statement(consult):
    out = consult("prove age is old", "70")
    assert after(out, "prove age is old").startswith("How old?")
    assert "age is old 0.50" in out


def test_it_says_when_every_goal_is_settled(consult):
    rules = """input a: yes/no input b: yes/no goal g: one of x, y
    rule strong: if a then g is x cf 0.9  rule weak: if b then g is y cf 0.3"""
    out = consult("yes", "done", rules=rules)
    assert out.index("> yes") < out.index("Every goal is settled") < out.index("b?")
    assert "Every goal is settled" not in consult("no", rules=rules)


def test_stopping_early_never_shows_an_unknown_as_no(consult):
    out = after(consult("done"), "done")
    assert "Undetermined: ward, painkiller and danger" in out
    assert "Next: takes: this alone could change danger" in out
    assert "Taken by default" not in out


def test_facts_keeps_back_what_rests_on_an_unasked_input_being_unknown(consult):
    out = consult("facts", "quit", rules="tibial", given=["age=24", "weight=55", "rter=unknown"])
    concluded = after(out, "facts").partition("Concluded so far")[2].partition("?")[0]
    assert "right tibial external rotation" in concluded
    assert "left tibial external rotation" not in concluded


def test_sensitivity_narrows_the_listed_values(consult):
    given = "age=24", "weight=55", "rtir=30", "lter=30", "ltir=30"
    out = consult("done", "sensitivity 100", "sensitivity 101", rules="tibial", given=given)
    assert "0.20 type3" in after(out, "done")
    assert "0.20 type3" not in after(out, "sensitivity 100")
    assert "from 0 to 100" in after(out, "sensitivity 101")


def test_save_and_resume(consult, cli, folder):
    consult("save case.json", given=KNOWN[:5])
    (folder / "ward.rules").unlink()
    status, out, _ = cli("consult", "--resume", "case.json", typed="severe\nsave case.json\n")
    assert status == 0
    assert "How bad is the pain?" in out
    assert "How old?" not in out
    assert json.loads((folder / "case.json").read_text())["answers"][-1]["answer"] == {"severe": 1}


def test_save_keeps_other_files(consult, folder):
    (folder / "other.json").write_text("another patient")
    rules = (folder / "ward.rules").read_text()
    out = consult("save other.json", "save over ward.rules", "save no/such/folder.json")
    assert out.count("error:") == 3
    assert (folder / "other.json").read_text() == "another patient"
    assert (folder / "ward.rules").read_text() == rules
    consult("save over other.json")
    assert not hedgerow.replay("other.json").differences


@pytest.mark.parametrize(("rules", "given"), [("ward.rules", KNOWN), ("tibial", ["age=24", "weight=55"])])
def test_a_consultation_saved_as_a_test_passes(consult, cli, rules, given):
    consult('save test cases.rules "the first"', "save as test cases.rules", rules=rules, given=given)
    assert [test.title for _, test in hedgerow.load("cases.rules").model.tests][-2] == "the first"
    assert cli("test", "cases.rules").status == 0


def test_reload_keeps_the_answers_that_fit_and_survives_a_broken_file(cli, folder, monkeypatch):
    path = folder / "ward.rules"
    original = path.read_text()

    def lines():
        path.write_text("rule broken: if")
        yield "reload"
        path.write_text(original.replace("0..120", "0..60"))
        yield "reload"
        yield None

    monkeypatch.setattr("hedgerow.cli.commands.consult.line_reader", lambda *_: lines().__next__)
    out = " ".join(cli("consult", "ward.rules", *(f"--set={setting}" for setting in KNOWN)).out.split())
    assert "ward.rules:1:" in out
    assert "Kept five answers. Dropped an answer that no longer fits: `age`: 70 is outside its range" in out
    assert "How old? age: 0 to 60 years" in out


def test_everything_fits_in_sixty_columns_and_nothing_is_written(cli, folder, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("HOME", str(folder))
    rule = "rule right_tibial_external_rotation_low"
    typed = f"help\nwhy\n24\n55\n1.8\n62\nplot\nhow all\nfacts\n{rule}\nwhat if age = 50\nflip\ndone\n"
    out = cli("consult", "tibial", typed=typed).out
    assert max(map(len, out.splitlines())) <= 60
    assert "\x1b" not in out
    assert [path.name for path in folder.iterdir()] == ["ward.rules"]


def test_users_text_stays_text(consult):
    rules = """title "[bold]Hi[/bold] :smile:"  input x: one of "[/red]", b ask "[link=x]Ask\x1b[2J"  goal g
    rule r: if x is "[/red]" then g because "[italic]so" """
    out = consult("[/red]", "how", "facts", "rule r", "[/nonsense]", rules=rules + "\n")
    assert all(text in out for text in ("[bold]Hi[/bold] :smile:", "[link=x]Ask", "[italic]so", "[/nonsense]"))
    assert "\x1b" not in out


@pytest.mark.parametrize(
    "line",
    [
        *("how nothing", "why not", "why not age", "what if", "what if age", "what if agee = 3", "what if age = x"),
        *("flip age", "plot fever", "rule nothing", "change ward", "prove ???", "save", "steps maybe", "/nothing"),
        *("save test .", "save \0", "undo", "how takes(tea)", "x" * 100_000),
    ],
    ids=lambda line: repr(line[:20]),
)
def test_a_bad_command_is_explained_and_the_consultation_goes_on(consult, line):
    out = consult(line)
    assert "error:" in out
    assert "Conclusions" in out


def test_a_long_open_list_shows_what_followed_and_folds_the_rest(consult):
    rules = "input takes(?drug): yes/no default no open  goal risk(?drug)\n"
    rules += "rule r: if takes(?a) and takes(?b) and clash(?a, ?b) then risk(?a)\n"
    out = consult("d1, d2, zinc", rules=rules + " ".join(f"fact clash(d{i}, d{i + 1})" for i in range(50)))
    assert "→ risk(d1) (1.00)" in out
    assert "risk(d1): yes, for certain" in out
    assert "Not supported: risk (every other drug)" in out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("why n", ["why not"]),
        ("why not ward is a", ["ward is acute"]),
        ("what if age = 3, fe", ["fever"]),
        ("mild 5%, s", ["severe"]),
    ],
)
def test_completion(ward, typed, offered):
    session = Session(ward)
    session.consultation.change("pain")
    assert [word for word, _ in completions(session, typed)] == offered


def test_the_combination_so_far_is_shown_while_other_rules_are_open(consult):
    rules = "goal g\n" + " ".join(f"input {x}: yes/no rule {x}: if {x} then g cf 0.5" for x in "abc")
    assert "g 0.75 (could be 0.75 to 0.875), from two rules: 0.50 + 0.50" in after(
        consult("steps full", "y", "yes", rules=rules), "yes"
    )


OPEN_LIST = """input takes(?drug): yes/no default no open  goal bleeds  fact risky(warfarin) fact risky(aspirin)
rule r: if takes(?d) and risky(?d) then bleeds"""


def test_an_unknown_list_is_not_an_empty_one(consult):
    rules = (
        "input takes(?drug): yes/no default no goal safe\nrule 1: if takes(?d) then any rule 2: if not any then safe"
    )
    assert "Undetermined: safe" in consult("unknown", rules=rules)
    assert "safe: yes" in consult("none", rules=rules)


@pytest.mark.parametrize("slip", ["warf", "warfrin", "warfarin aspirin", "warfarin 70%", "yes"])
def test_a_slip_does_not_pass_for_a_new_name_on_an_open_list(consult, slip):
    out = consult(slip, 'zinc, "warf" and Aspirin', rules=OPEN_LIST)
    assert "error:" in after(out, slip)
    assert "not named in the rules: zinc and warf" in out
    assert "bleeds: yes" in out


def test_a_list_survives_a_reload_and_can_be_answered_again(consult):
    out = consult("warfarin", "reload", "change takes", "none", rules=OPEN_LIST)
    assert "bleeds: yes" in after(out, "reload")
    assert "bleeds certain, 1.00 not supported" in after(out, "none")


@pytest.mark.parametrize(
    ("names", "verdict"),
    [
        ("paracetamol, aspirin", "bleeds: yes"),
        ("zinc", "Not supported"),
        ("none", "Not supported"),
        ("unknown", "Undetermined"),
    ],
)
def test_change_replaces_a_whole_list_in_one_step(consult, names, verdict):
    out = consult("warfarin", f"change takes = {names}", "facts", "undo", rules=OPEN_LIST)
    assert verdict in after(out, f"change takes = {names}").partition("Conclusions")[2]
    assert "takes warfarin" not in after(out, "facts")
    assert "bleeds: yes" in after(out, "undo")


def test_an_unknown_list_can_be_changed_to_a_known_one(consult):
    out = consult("unknown", "change takes = none", rules=OPEN_LIST)
    assert "Not supported: bleeds" in after(out, "change takes = none").partition("Conclusions")[2]


@pytest.mark.parametrize("names", ["", " warfrin", " aspirin, age = 300"])
def test_a_refused_list_changes_nothing(consult, names):
    out = consult("warfarin", f"change takes ={names}", "facts")
    assert after(out, f"change takes ={names}").startswith("error:")
    assert "How bad is the pain?" in after(out, f"change takes ={names}")
    assert "takes warfarin" in after(out, "facts")
