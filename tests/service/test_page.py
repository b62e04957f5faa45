import json
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import hedgerow

PHONE = {"width": 390, "height": 800}
expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser):
    """A phone. No test may leave a complaint in its console, or put anything in a query, or fetch from elsewhere."""
    page, addresses, complaints = browser.new_page(viewport=PHONE), [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    yield page
    page.close()
    assert complaints == []
    assert all(x.startswith(("http://127.0.0.1:", "data:", "blob:")) and "?" not in x for x in addresses)


def press(scope, label):
    scope.get_by_role("button", name=label, exact=True).click()


def asks(page, words):
    expect(page.locator(".question h2")).to_contain_text(words)


def answer(page, words, pick=None, typed=None):
    asks(page, words)
    if typed:
        page.locator(".question input").first.fill(typed)
    press(page.locator(".question"), pick or "Continue")
    page.wait_for_selector("main:not([aria-busy])")


def keys(page, names):
    for name in names.split():
        page.keyboard.press(name)


def audit(page):
    found = Axe().run(page, options={"preload": False}).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def downloaded(page, what, folder):
    with page.expect_download() as download:
        press(page, f"Download the {what}")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_a_whole_consultation_and_its_files(page, server, tmp_path):
    page.goto(server.url)
    audit(page)
    page.get_by_role("link", name="The sick child").click()
    for words in "unable to drink", "vomit":
        answer(page, words, "No")
    answer(page, "convulsions", "Yes")
    expect(page.locator("#urgent")).to_contain_text("Refer the child to hospital now.")
    expect(page.locator(".followed")).to_contain_text("danger")
    answer(page, "lethargic", "Don’t know")
    answer(page, "born")
    expect(page.locator(".fault")).to_contain_text("Give an answer")
    answer(page, "born", typed="2025-03-01")
    answer(page, "this visit", typed="2026-03-01")
    page.get_by_text("Why is this asked?").click()
    expect(page.locator(".question .explanation")).to_contain_text("cough")
    audit(page)
    while page.locator(".question").count():
        answer(page, "?", "No" if page.locator('[data-answer="false"]').count() else "Don’t know")

    referral = page.locator(".results .goal", has_text="urgent referral")
    referral.get_by_text("Reasons").click()
    expect(referral.locator(".explanation")).to_contain_text("convulsions")
    for label, words in ("Proof", "danger_sign"), ("Why not", "meningitis"), ("What would change it", "convulsions"):
        press(referral, label)
        expect(referral.locator(".explanation")).to_contain_text(words)
    audit(page)
    page.get_by_label("Case reference").fill("A17")
    assert "A17" in downloaded(page, "report", tmp_path).read_text()
    trace, conclusions = downloaded(page, "trace", tmp_path), page.locator(".conclusion").all_inner_texts()
    assert not hedgerow.replay(trace).differences

    press(page, "New case")
    press(page, "Forget it")
    asks(page, "unable to drink")
    page.go_back()
    asks(page, "unable to drink")
    kept = page.evaluate("JSON.stringify([sessionStorage, localStorage, history.state, document.cookie])")
    assert "convulsions" not in kept and "A17" not in kept
    page.set_input_files("#trace", trace)
    expect(page.locator(".conclusion")).to_have_text(conclusions, use_inner_text=True)
    expect(page.get_by_label("Case reference")).to_have_value("A17")


def test_a_list_a_series_and_a_slip_in_the_dark(page, server):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server.url}/medication_review")
    asks(page, "Which medicines")
    page.keyboard.type("metformin, tramadol, warfarn\n")
    expect(page.locator(".fault")).to_contain_text("Did you mean warfarin?")
    audit(page)
    press(page, "Use warfarin")
    answer(page, "Which medicines")
    answer(page, "tramadol", typed="9000")
    expect(page.locator(".fault")).to_contain_text("outside its range")
    answer(page, "tramadol", typed="100")
    press(page, "Add another")
    for place, (day, value) in enumerate([("2026-01-10", "45"), ("2026-03-01", "25")]):
        page.locator("[data-part=day]").nth(place).fill(day)
        page.get_by_label("Value").nth(place).fill(value)
    page.reload()
    expect(page.get_by_label("Value").nth(1)).to_have_value("25")
    audit(page)
    answer(page, "eGFR")
    answer(page, "review", typed="2026-03-05")
    expect(page.locator("#urgent")).to_contain_text("Stop metformin: the eGFR is 25")

    press(page, "Change takes")
    press(page, "Remove tramadol")
    answer(page, "Which medicines")
    expect(page.locator(".answers")).not_to_contain_text("tramadol")


def test_by_keyboard_with_back_and_reload(page, server):
    page.goto(f"{server.url}/clinic")
    asks(page, "Which signs")
    keys(page, "Tab Space Enter")
    asks(page, "sugar")
    keys(page, "3 0 0 Tab ArrowDown Tab Enter")
    expect(page.locator(".followed")).to_contain_text("300 mg/dL = 16.6667 mmol/L")
    keys(page, "Tab Tab Tab Tab Enter Tab 7 0 Enter")
    asks(page, "smoke")
    expect(page.locator(".followed .understood")).to_have_count(0)
    page.go_back()
    expect(page.locator("[data-part=degree]")).to_have_value("70")
    page.go_back()
    page.reload()
    expect(page.get_by_label("Unit")).to_have_value("mg/dL")
    expect(page.locator(".answers li")).to_have_count(3)
    answer(page, "sugar", typed="90")
    asks(page, "smoke")
    expect(page.locator(".so-far")).to_contain_text("0.50")


def test_the_form_takes_everything_at_once(page, server, tmp_path):
    page.goto(f"{server.url}/child_benefit")
    press(page, "Form")
    page.get_by_label("higher income").fill("lots")
    page.get_by_label("A name to add").fill("first")
    press(page, "Show the summary")
    expect(page.locator("fieldset", has=page.get_by_label("higher income")).locator(".fault")).to_contain_text("lots")
    audit(page)
    page.get_by_label("higher income").fill("70000")
    page.get_by_label("date of the claim").fill("2026-01-01")
    press(page, "Show the summary")
    page.get_by_label("date of birth").fill("2020-02-02")
    press(page, "Show the summary")
    saved = json.loads(downloaded(page, "trace", tmp_path).read_text())
    given = {entry["input"]: entry["answer"] for entry in saved["answers"]}
    assert given == {"child": 1, "born": "2020-02-02", "claim": "2026-01-01", "income": 70000}


def test_it_says_when_the_rest_cannot_matter(page, server):
    page.goto(f"{server.url}/triage")
    answer(page, "shock", "Yes")
    press(page, "Finish now")
    expect(page.locator(".results")).to_contain_text("Some questions are left")
    press(page, "Form")
    press(page.get_by_role("group", name="pale?"), "Yes")
    press(page, "Summary")
    expect(page.locator(".results")).to_contain_text("0.93")


def test_text_stays_text(page, server):
    def is_plain():
        return page.locator("body :is(script, img, i)").count() == 0 and page.title().startswith("<script>")

    page.goto(f"{server.url}/markup")
    press(page, "Form")
    page.get_by_label("A name to add").fill("<i>mine")
    press(page, "</button><i>")
    page.get_by_label("level").fill("7")
    assert is_plain()
    press(page, "Show the summary")
    expect(page.locator("#urgent")).to_contain_text("<i>Keep <i>mine.")
    page.get_by_text("The whole proof").click()
    expect(page.locator(".proof")).to_contain_text("<i>because")
    assert is_plain()
    page.get_by_role("link", name="The rules").click()
    expect(page.locator("#terms svg.plot")).to_have_count(1)
    expect(page.locator(".because")).to_have_text("Because: <i>because")
    assert is_plain()
    audit(page)


def test_watching_keeps_the_answers_through_a_broken_file(page, serving, tmp_path):
    rules = tmp_path / "draft.rules"
    text = 'input weight: number unit "kg"\ninput cough: yes/no cost 9\ngoal ill\n'
    text += "rule r: if weight > 50 and cough then ill\n"
    rules.write_text(text)
    with serving(rules, "--watch") as server:
        page.goto(f"{server.url}/draft")
        answer(page, "weight", typed="60")
        rules.write_text(text.replace("and cough", "and cuogh"))
        expect(page.locator(".diagnostics")).to_contain_text("draft.rules:4:")
        asks(page, "cough")
        rules.write_text(text.replace("weight", "mass"))
        expect(page.locator(".notice.warning")).to_contain_text("weight")
        rules.write_text(text.replace('"kg"', '"g"').replace("yes/no", 'yes/no ask "Any cough at all?"'))
        asks(page, "Any cough at all?")
        expect(page.locator(".answers")).to_contain_text("60 kg = 60000 g")
        expect(page.locator(".diagnostics")).to_have_count(0)
        page.close()


@contextmanager
def slow(page, action):
    """The requests for an action are held until the block ends."""
    held, pattern = [], f"**/-/*/{action}"
    page.route(pattern, lambda route: held.append(route))
    yield
    page.wait_for_timeout(100)
    assert held
    page.unroute(pattern)


def test_names_typed_while_others_are_checked_are_all_kept(page, server):
    page.goto(f"{server.url}/medication_review")
    asks(page, "Which medicines")
    with slow(page, "check"):
        page.keyboard.type("warfarin and naproxen\nmetformin, Warfarin\nsimva")
    page.keyboard.type("statin\n")
    expect(page.locator(".items span")).to_have_text(["warfarin", "naproxen", "metformin", "simvastatin"])


def test_a_new_case_has_nothing_of_the_last(page, server):
    page.goto(f"{server.url}/triage")
    answer(page, "shock", "Yes")
    page.goto(f"{server.url}/medication_review")
    asks(page, "Which medicines")
    with slow(page, "check"):
        page.keyboard.type("warfarin")
        press(page, "Continue")
        press(page, "New case")
        press(page, "Forget it")
    asks(page, "Which medicines")
    page.wait_for_selector("main:not([aria-busy])")
    kept = page.evaluate("JSON.stringify(sessionStorage)")
    assert "warfarin" not in kept and "shock" not in kept


def test_the_summary_waits_for_an_answer_that_is_on_its_way(page, server):
    page.goto(f"{server.url}/triage")
    asks(page, "shock")
    with slow(page, "step"):
        press(page, "Yes")
        press(page, "Summary")
    expect(page.locator(".results")).to_contain_text("0.90")


def test_it_goes_on_after_the_network_fails(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}/sick_child")
        asks(page, "unable to drink")
        context.set_offline(True)
        press(page, "Summary")
        expect(page.locator("#trouble")).to_contain_text("did not answer")
        context.set_offline(False)
        press(page, "Yes")
        expect(page.locator("#urgent")).to_contain_text("Refer the child")


def test_a_double_click_answers_one_question(page, server):
    page.goto(f"{server.url}/triage")
    page.get_by_role("button", name="No", exact=True).hover()
    page.mouse.down()
    page.mouse.up()
    asks(page, "pale")
    page.get_by_role("button", name="No", exact=True).dispatch_event("click", {"detail": 2})
    page.wait_for_selector("main:not([aria-busy])")
    expect(page.locator(".answers li")).to_have_count(1)


def test_what_is_entered_in_the_form_counts_or_is_said_not_to(page, server):
    page.goto(f"{server.url}/sick_child")
    answer(page, "unable to drink", "No")
    press(page, "Form")
    press(page.get_by_role("group", name="unable to drink"), "Yes")
    expect(page.locator("#urgent")).to_contain_text("Refer the child")
    audit(page)
    page.go_back()
    expect(page.locator("#unsent")).to_be_visible()
    press(page, "Show it")
    page.get_by_label("date of birth").fill("0025-03-01")
    press(page, "Questions")
    expect(page.locator(".fault:not(:empty)")).to_contain_text("four digits")
    page.get_by_label("date of birth").fill("2025-03-01")
    press(page, "Questions")
    asks(page, "vomit")
    expect(page.locator("#urgent")).to_contain_text("Refer the child")
    expect(page.locator(".answers li")).to_have_count(2)


def test_a_number_keeps_its_unit_however_it_is_typed(page, server, tmp_path):
    page.goto(f"{server.url}/clinic")
    answer(page, "Which signs", "None")
    page.get_by_label("Unit").select_option("mg/dL")
    answer(page, "sugar", typed="3.6e1")
    expect(page.locator(".answers")).to_contain_text("= 2 mmol/L")
    answer(page, "smoke", "No")
    trace = downloaded(page, "trace", tmp_path).read_text()
    assert server.request("/-/clinic/open", trace).json["answers"]["sugar"] == "2 mmol/L"
    page.goto(f"{server.url}/child_benefit")
    press(page, "Form")
    page.get_by_label("higher income").fill("70,000")
    press(page, "Summary")
    expect(page.locator(".answers")).to_contain_text("£70,000")
