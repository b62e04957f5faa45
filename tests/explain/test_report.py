import pytest

import hedgerow

SCRIPT = "<script>document.title='ran'</script>"
RULES = f"""
title "{SCRIPT} [bold]"
input food: number 0..10 ask "<img src=x onerror=alert(1)> | *How* was it?"
  term bad = ramp(5, 0)
  term `<b>good` = gaussian(10, 3)
input mood: one of "</td><i>", calm
input rushed: yes/no
goal tip: number 0..30
  term small = triangle(0, 5, 10)
  term large = triangle(10, 20, 30)
goal return
rule mean: if food is bad then tip is small
rule kind: if food is `<b>good` then tip is large and return cf 0.8 because "{SCRIPT} ```"
rule cross: if mood is "</td><i>" then not return cf 0.3
rule late: if rushed then not return cf 0.5
"""
HEADINGS = [
    *("Summary", "What each finding contributed", "Answers", "What would change it", "Proof"),
    *("Memberships and centroids", "Rules that fired", "Rules that did not fire", "Questions"),
]
LONG = "name_" * 20
AWKWARD = f"""
input גיל: number 0..120
input {LONG}: yes/no
goal a_{LONG}
let כפול = גיל * 2 - 3
rule b_{LONG}: if {LONG} and כפול > 100 then a_{LONG} cf 0.8
"""


@pytest.fixture
def saved(folder):
    hedgerow.loads(RULES).run({"food": 8, "mood": "</td><i>"}).save("case.json")


def test_markdown_has_every_section_and_escapes_users_text(saved, cli):
    text = cli("explain", "case.json", "--markdown").out
    assert [line[3:] for line in text.splitlines() if line.startswith("## ")] == HEADINGS
    assert text.startswith("# \\<script\\>")
    assert "\\<img src=x onerror=alert(1)\\> \\| \\*How\\* was it?" in text
    assert "````text\ntip" in text  # a fence longer than the one in `because`


def rows(markdown, heading):
    """The cells of the tables under a heading."""
    lines = markdown.partition(f"## {heading}\n")[2].partition("\n## ")[0].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| ")]


def test_the_first_page_says_what_was_concluded_why_and_what_is_next():
    book = hedgerow.loads("""input rash: yes/no input fever: yes/no input contact: yes/no goal measles
    rule a: if rash then measles cf 0.6 because "Typical rash."  rule b: if not fever then not measles cf 0.2
    rule c: if not contact then not measles cf 0.9""")
    text = book.run({"rash": 1, "fever": 0}).markdown()
    summary = text.partition("## What each")[0]
    places = [summary.index(part) for part in ("measles", "Typical rash.", "For: rash", "Against: fever")]
    assert places == sorted(places)
    assert "**Next:** contact" in summary
    chart = [row[:2] for row in rows(text, "What each finding contributed")[2:]]
    assert chart == [["rash", "\\+0.65"], ["fever: no", "−0.15"], ["certainty", "0.50"]]


def test_a_number_is_charted_by_its_rules_and_their_answers():
    book = hedgerow.loads("""input a: yes/no input b: yes/no goal g: number combine mean
    rule r: if a then g = 1  rule s: if b then g = 2""")
    chart = rows(book.run({"a": 1, "b": 0.5}).markdown(), "What each finding contributed")[2:]
    assert [row[:2] for row in chart] == [["rule r (a)", "1.00"], ["rule s (b: 50%)", "0.50"]]


def test_a_rule_counts_once_however_much_it_concludes():
    book = hedgerow.loads("input a: yes/no goal g goal h rule r: if a then g cf 0.5 and h cf 0.25")
    assert rows(book.run({"a": 1}).markdown(), "Rules that fired")[2:] == [["rule r", "a", "g → 0.50; h → 0.25"]]


def test_the_areas_of_overlapping_shapes_can_be_checked_by_hand():
    book = hedgerow.loads("""input p: yes/no input q: yes/no goal g: number 0..15
    term a = triangle(0, 5, 10) term b = triangle(5, 10, 15) rule r: if p then g is a  rule s: if q then g is b""")
    result = book.run({"p": 1, "q": 0.5})
    assert rows(result.markdown(), "Memberships and centroids")[2:] == [
        ["a", "triangle(0, 5, 10)", "1.00", "5", "5", "25"],
        ["b", "triangle(5, 10, 15)", "0.50", "3.75", "10", "37.5"],
        ["less their overlap", "", "", "−1.25", "7.5", "−9.375"],
        ["joined", "", "", "7.5", f"{result.value('g'):.6g}", "53.125"],
    ]


@pytest.mark.parametrize("options", ["", "implication product", "accumulate sum", "accumulate probsum"])
@pytest.mark.parametrize("shape", ["gaussian(104, 3)", "trapezoid(90, 90, 103, 140)", "s(101, 109)"])
def test_the_joined_centre_is_the_value(shape, options):
    book = hedgerow.loads(f"""input p: yes/no input q: yes/no goal g: number 100..120 {options}
    term a = {shape} term b = triangle(105, 106, 118) rule r: if p then g is a  rule s: if q then g is b""")
    result = book.run({"p": 0.37, "q": 0.81})
    assert float(rows(result.markdown(), "Memberships and centroids")[-1][4]) == pytest.approx(result.value("g"), 1e-5)


def shapes(options, a, b):
    book = hedgerow.loads(f"""input p: yes/no input q: yes/no goal g: number 0..20 {options}
    term a = {a} term b = {b} rule r: if p then g is a  rule s: if q then g is b""")
    return rows(book.run({"p": 0.25, "q": 0.75}).markdown(), "Memberships and centroids")[2:]


def test_a_bisector_shows_the_two_halves():
    *_, whole, below, above = shapes("defuzzify bisector", "triangle(0, 4, 7)", "triangle(5, 15, 20)")
    assert float(below[-1]) == float(above[-1]) == pytest.approx(float(whole[-1]) / 2, 1e-5)


def test_terms_that_count_as_one_number_show_their_places():
    assert shapes("defuzzify tsukamoto", "ramp(8, 0)", "ramp(4, 20)") == [
        ["a", "ramp(8, 0)", "0.25", "6", "1.5"],
        ["b", "ramp(4, 20)", "0.75", "16", "12"],
        ["together", "", "1.00", "13.5", "13.5"],
    ]
    assert shapes("", "singleton(4)", "singleton(12)")[-1] == ["together", "", "1.00", "10", "10"]


def test_the_page_runs_nothing_and_fetches_nothing(browser, saved, cli, folder):
    assert cli("explain", "case.json", "--html", "report.html", "--about", f"{SCRIPT[:8]}={SCRIPT}") == (0, "", "")
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address := (folder / "report.html").as_uri())
    assert (requests, complaints) == ([address], [])
    assert page.locator("h2").all_inner_texts() == HEADINGS
    assert page.title() == page.inner_text("h1") == f"{SCRIPT} [bold]"
    assert page.locator("script, img, i, [style]").count() == 0
    assert "rushed" in page.inner_text(".next")
    assert page.locator("figure").last.locator("text").all_text_contents()[:5] == ["0", "5", "10", "20", "30"]
    assert len({line.get_attribute("x1") for line in page.locator(".zero").all()}) == 1


def test_the_whole_proof_opens_at_once_and_on_paper(browser):
    rules = " ".join(f"rule r{i}: if (a and x > {i}) or (b and x < {i}) then g cf 0.1" for i in range(20))
    book, page = hedgerow.loads(f"input a: yes/no input b: yes/no input x: number goal g {rules}"), browser.new_page()
    page.set_content(book.run({"a": 1, "b": 1, "x": 30}).html())

    def height():
        return page.locator("#proof").bounding_box()["height"]

    folded = height()
    page.get_by_label("Open every step").press("Space")
    assert height() > 1.5 * folded
    page.get_by_label("Open every step").press("Space")
    page.emulate_media(media="print")
    assert height() > folded


def test_long_and_right_to_left_names_on_a_phone_in_the_dark(browser):
    page = browser.new_page(viewport={"width": 390, "height": 700}, color_scheme="dark")
    page.set_content(hedgerow.loads(AWKWARD).run({"גיל": 70, LONG: 1}).html())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != "rgb(255, 255, 255)"
    page.set_viewport_size({"width": 1200, "height": 700})
    lefts = page.locator(".reason", has_text="* 2 - 3").evaluate("""span => {
        const walker = document.createTreeWalker(span, NodeFilter.SHOW_TEXT), range = new Range(), lefts = [];
        while (walker.nextNode())
            for (const sign of walker.currentNode.data.matchAll(/[!-~×−]|ג/g)) {
                range.setStart(walker.currentNode, sign.index);
                range.setEnd(walker.currentNode, sign.index + 1);
                lefts.push(range.getBoundingClientRect().left);
            }
        return lefts;
    }""")
    assert len(lefts) > 10 and lefts == sorted(lefts)
