import shutil

import pytest
from playwright.sync_api import sync_playwright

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
    *("Conclusions", "Answers", "Proof", "Memberships and centroids", "Evidence for and against"),
    *("Rules that did not fire", "Still unknown", "What would change the result"),
]


@pytest.fixture
def saved(folder):
    hedgerow.loads(RULES).run({"food": 8, "mood": "</td><i>"}).save("case.json")


def test_markdown_has_every_section_and_escapes_users_text(saved, cli):
    text = cli("explain", "case.json", "--markdown").out
    assert [line[3:] for line in text.splitlines() if line.startswith("## ")] == HEADINGS
    assert text.startswith("# \\<script\\>")
    assert "\\<img src=x onerror=alert(1)\\> \\| \\*How\\* was it?" in text
    assert "````text\ntip" in text  # a fence longer than the one in `because`


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no `chromium` on the PATH")
def test_the_page_in_a_browser(saved, cli, folder):
    assert cli("explain", "case.json", "--html", "report.html") == (0, "", "")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address := (folder / "report.html").as_uri())
        assert (requests, complaints) == ([address], [])
        assert page.locator("h2").all_inner_texts() == HEADINGS
        assert page.title() == page.inner_text("h1") == f"{SCRIPT} [bold]"
        assert page.locator("script, img, i").count() == 0
        assert page.locator("figure").count() == 2
        assert "rushed" in page.inner_text("#s6")

        branch = page.locator("#s2 details details").first
        for _ in range(len(HEADINGS) + 1):
            page.keyboard.press("Tab")
        assert branch.is_visible()
        page.keyboard.press("Enter")
        assert not branch.is_visible()

        folded = page.locator("#s2").bounding_box()["height"]
        page.emulate_media(media="print")
        assert page.locator("#s2").bounding_box()["height"] > folded
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
