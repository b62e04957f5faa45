"""That no reason is lost, turned round or said too soon. The rules are synthetic, and are not clinical advice."""

import io
from datetime import date
from pathlib import Path

from rich.console import Console

import hedgerow
from hedgerow.cli.terminal.views import Screen
from hedgerow.dialogue import events as ev
from hedgerow.dialogue.session import Session

EXAMPLES = Path(__file__).parents[2] / "examples"


def shown(events, terminal=False):
    screen = Screen()
    screen.console = Console(file=io.StringIO(), force_terminal=terminal, color_system=None, width=300)
    screen.draw(events)
    return screen.console.file.getvalue()


def begun(rules):
    session = Session(hedgerow.loads(f"set order = declared\n{rules}"))
    return session, shown(session.prompt())


def test_a_step_keeps_the_not_and_the_hedge_of_a_term():
    session, _ = begun("""input slow: yes/no
        goal tip: number 0..30
          term big = triangle(15, 25, 30)
        rule r: if slow then tip is not very big""")
    assert "slow → tip is not very big (1.00)" in shown(session.send("yes"))


def test_urgent_advice_about_an_unknown_waits_until_it_has_been_asked():
    rules = 'input lab: number 0..9\ninput more: yes/no always\nrule r: if lab is unknown then advise urgent "Get it."'
    session, opening = begun(rules)
    assert "Urgent" not in opening + shown(session.send("yes"))
    assert "Urgent: Get it." in shown(session.send("unknown"))


def test_urgent_advice_that_could_lapse_says_so_and_says_when_it_does():
    session, _ = begun("""input pale: yes/no always
        input pink: yes/no always
        input more: yes/no always
        rule a: if pale then shock cf 0.6
        rule b: if pink then not shock cf 0.9
        rule c: if shock then advise urgent "Act." """)
    assert "Urgent: Act. (pale; certainty 0.60; not settled)" in shown(session.send("yes"))
    assert "No longer advised: “Act.”" in shown(session.send("yes"))


def test_a_veto_that_holds_nothing_down_is_still_told():
    session, _ = begun("""input a: yes/no always
        input b: yes/no always
        goal g
        rule f: if a then g cf 0.3
        rule v: if b then never g cf 0.4 because "It may harm." """)
    session.send("yes")
    step, _, closing = shown(session.send("yes")).partition("Conclusions")
    assert "g partly ruled out: It may harm (0.40)" in step
    assert "a partial veto: It may harm." in closing


def test_reasons_about_the_other_values_of_a_choice_are_given():
    book = hedgerow.loads("""input a: yes/no
        input b: yes/no
        goal ward: one of acute, home
        rule r: if a then not ward is home cf 0.5 because "Nobody is in."
        rule s: if b then ward is acute""")
    for case in {"a": "yes"}, {"a": "yes", "b": "yes"}:
        result = book.run(case)
        assert all("against home: Nobody is in." in x for x in (str(result.overview()), result.html()))


def test_a_figure_that_advice_lacks_is_next():
    book = hedgerow.loads("""input ill: yes/no
        input weight: number 2..200
        let dose = 2 * weight
        rule r: if ill then advise urgent "Give {dose}." """)
    assert [(step.inputs, step.decisive) for step in book.run({"ill": "yes"}).overview().next] == [(("weight",), True)]


def test_many_unknowns_make_few_lines_and_hide_no_decisive_input():
    book, case = hedgerow.load(EXAMPLES / "sick_child.rules"), {"cough": "yes", "breaths": 45, "lethargic": "no"}
    result = book.run(case)
    overview = result.overview()
    assert [alert.kind for alert in overview.alerts].count("ask") == 1 and len(overview.next) == 3
    inputs = [name for step in overview.next for name in step.inputs]
    assert len(inputs) == len(set(inputs))
    alone = {"cannot_drink", "vomits_all", "convulsions", "stridor", "mastoid", "oedema", "pallor", "born"}
    assert set(overview.next[0].inputs) == alone
    assert all(label in str(overview.next[0]) for label in overview.next[0].labels)
    assert "arm circumference" in result.as_json()["alerts"][-1]["text"]


def test_today_is_a_default_and_no_finding_in_a_trace_too(tmp_path):
    book = hedgerow.loads("""input born: date
        input seen: date default today
        goal adult
        rule r: if years(born, seen) >= 18 and seen is not unknown then adult""")
    result = book.run({"born": "1980-01-01"})
    result.save(tmp_path / "case.json")
    for each in result, hedgerow.replay(tmp_path / "case.json").result:
        assert [finding.input for finding in each.findings("adult")] == ["born"]
        assert f"Taken by default: seen: {date.today()}" in str(each.overview())
        assert f"| seen | {date.today()}, by default |" in each.markdown()
    assert "by default" not in book.run({"born": "1980-01-01", "seen": date.today()}).markdown()


def test_findings_read_as_words_and_dates_are_not_quoted():
    book = hedgerow.loads("""input takes(?drug): yes/no default no open
        input weight: number 2..200 unit "kg"
        input pulse(?when: date): number 0..300
        goal risk
        rule r: if takes(warfarin) and weight < 60 and pulse(?t) > 99 then risk""")
    result = book.run({"takes": ["warfarin"], "weight": "121 lb", "pulse": {"2026-03-01 20:00": 120}})
    texts = {finding.text for finding in result.findings("risk")}
    assert texts == {"takes: warfarin", "weight 121 lb", "pulse (2026-03-01 20:00) 120"}
    assert "Converted: weight 121 lb = 54.8847 kg" in str(result.overview())
    assert "pulse(2026-03-01 20:00) > 99" in str(result.how("risk"))


def test_subjects_with_no_rule_share_a_line_of_the_proof():
    proof = str(hedgerow.load(EXAMPLES / "medication_review.rules").run({"takes": ["warfarin", "naproxen"]}).how())
    assert proof.count("no rule supports them") == 1 and "stop(naproxen)  1.00" in proof


def test_a_terminal_isolates_a_right_to_left_name_and_a_pipe_does_not():
    events = [ev.Notice("חום 39 +0.50")]
    assert shown(events, terminal=True) == "\u200eחום\u200e 39 +0.50\n"
    assert shown(events) == "חום 39 +0.50\n"


def test_a_report_of_many_conclusions_names_the_next_step_above_them():
    page = hedgerow.load("tibial").run({"age": 25, "weight": 55, "height": 1.7}).html()
    assert page.index("Find out first: <b>right tibial external rotation") < page.index('<div class="conclusion')


def test_a_tiny_effect_has_no_exponent():
    result = hedgerow.loads("input a: yes/no\ngoal g\nrule r: if a then g cf 0.00003").run({"a": "yes"})
    assert str(result.findings("g")[0]) == "a +0.00003"


def test_what_would_change_it_does_not_word_a_lead_as_settled():
    book = hedgerow.loads("""input a: yes/no
        input b: yes/no
        goal ward: one of acute, home
        rule r: if a then ward is acute cf 0.4
        rule s: if b then ward is home""")
    assert str(book.run({"a": "yes"}).flip()).startswith("ward is acute so far, and not settled\n")
    assert str(book.run({"a": "yes", "b": "no"}).flip()).startswith("ward is acute\n")


def test_a_list_that_is_left_out_is_none_among_the_answers():
    book = hedgerow.loads("input takes(?drug): yes/no default no open\ngoal g\nrule r: if takes(zinc) then g")
    assert "| takes | none, by default |" in book.run({}).markdown()


def test_today_is_a_default_in_the_row_of_a_table(cli, folder):
    (folder / "age.rules").write_text("input born: date\ninput seen: date default today\ngoal age = years(born, seen)")
    (folder / "people.csv").write_text("born\n1980-01-01\n")
    status, out, _ = cli("run", "age.rules", "--table", "people.csv", "--explain-row", "1")
    assert status == 0 and f"{date.today()}, by default" in out
