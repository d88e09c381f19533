"""Both pages and the notebook display, in the system's Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

from eeqa.document import Argument, Document, Event, Span
from eeqa.web.pages import comparison_page, view_page

LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
MARKUP = "</script><!--<script>document.title=1</script>\"'><img src=x onerror=alert(1)> $body ${x} &lt;"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY)


@pytest.fixture
def page(browser):
    """A page that may neither fail nor ask for anything beyond loopback."""
    page = browser.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    own = ("file:", "data:", "http://127.0.0.1:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def show(page, tmp_path):
    def show(html):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())

    return show


@pytest.fixture(scope="module")
def address(extractor):
    with serving(extractor) as client:
        yield str(client.base_url)


STORY = "😀𝒳 Police arrested the mayor of Lyon. It rained. He was not fined."


def span(words):
    return Span(words, STORY.index(words), STORY.index(words) + len(words))


def argument(role, words):
    return Argument(role, words, span(words).start, span(words).end)


PERSON, PLACE = argument("Person", "the mayor of Lyon"), argument("Place", "Lyon")
ARREST = Event("Arrest", span("arrested"), [PERSON, PLACE], "actual", 0.9)
FINE = Event("Fine", span("fined"), [argument("Entity", "He")], "negated", 0.6)


def test_highlights_fall_on_their_words_and_follow_the_pointer(page, show):
    show(view_page([Document(STORY, events=[ARREST, FINE])], "story"))
    expect(page.locator(".eeqa-trigger")).to_have_text(["arrested", "fined"])
    expect(page.locator(".eeqa-argument .eeqa-argument")).to_have_text(["Lyon"])
    page.locator(".eeqa-card").first.hover()
    expect(page.locator("mark.eeqa-lit")).to_have_text(["arrested", "the mayor of Lyon", "Lyon"])


def test_filters_and_counts_cover_1000_documents_while_20_are_drawn(page, show):
    documents = [
        Document(STORY, n, events=[ARREST, FINE] if n % 100 == 99 else [ARREST]) for n in range(1000)
    ]
    show(view_page(documents, "many"))
    expect(page.locator("#summary")).to_have_text("1,010 events in 1,000 documents")
    expect(page.locator("#type label")).to_have_text(["Arrest1,000", "Fine10"])
    expect(page.locator(".eeqa-document")).to_have_count(20)
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".eeqa-id").first).to_have_text("20")
    for choice in ("Fine", "negated"):
        page.get_by_role("checkbox", name=choice).check()
        expect(page.locator("#summary")).to_have_text("10 of 1,010 events in 10 documents")
        expect(page.locator(".eeqa-trigger")).to_have_text(["fined"] * 10)
        page.get_by_role("button", name="Clear filters").click()
    page.locator("#score").fill("0.7")
    expect(page.locator("#type label")).to_have_text(["Arrest1,000", "Fine0"])


def test_gold_against_predicted(page, show):
    guess = Event("Arrest", span("arrested"), [PERSON, argument("Place", "Police")], score=0.9)
    predicted = Document(STORY, events=[guess, Event("Rain", span("rained"), score=0.5)])
    show(comparison_page([(Document(STORY, events=[ARREST, FINE]), predicted)], "both"))
    expect(page.locator(".eeqa-head .eeqa-badge")).to_have_text(
        ["✓ correct", "✗ spurious", "negated", "○ missed"]
    )
    expect(page.locator(".eeqa-role")).to_have_text(["✓Person", "✗Place", "○Place", "○Entity"])
    page.get_by_role("checkbox", name="missed").check()
    expect(page.locator(".eeqa-type:visible")).to_have_text(["Fine"])


@pytest.mark.parametrize("in_notebook", [False, True])
def test_markup_stays_text_in_every_field(page, show, in_notebook):
    whole = Span.of(MARKUP, 0, len(MARKUP))
    answers = [
        Argument(MARKUP, MARKUP, 0, len(MARKUP), entity="x" + MARKUP, evidence={MARKUP: MARKUP}),
        Argument("Role", MARKUP[9:21], 9, 21, phrase=whole),
    ]
    document = Document(MARKUP, MARKUP, events=[Event(MARKUP, whole, answers, MARKUP)])
    show(document._repr_html_() if in_notebook else view_page([document], MARKUP))
    for part in (".eeqa-id", ".eeqa-type", ".eeqa-badge", "q"):
        expect(page.locator(part)).to_have_text(MARKUP)
    assert "".join(page.locator(".eeqa-text").all_text_contents()) == MARKUP
    assert page.locator("img, script").count() == (0 if in_notebook else 2)
    assert page.title() == ("" if in_notebook else f"{MARKUP} · eeqa")


def test_the_servers_page_extracts_with_a_schema_edited_there(page, address):
    page.goto(address)
    text = "😀 Police arrested two men in Lyon. <img src=x>"
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("button", name="Extract events").click()
    expect(page.locator(".eeqa-type")).to_contain_text(["Justice.Arrest-Jail"])
    expect(page.locator(".eeqa-trigger")).to_contain_text(["arrested"])
    assert "".join(page.locator(".eeqa-text").all_text_contents()) == text

    editor = page.locator("#schema")
    schema = editor.input_value()
    editor.fill("name = 'mine'\n<img src=x>")
    editor.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("schema:2")
    expect(page.locator("#documents")).to_be_hidden()

    editor.fill(schema.replace("Justice.Arrest-Jail", "Arrest"))
    editor.press("Control+Enter")
    expect(page.locator(".eeqa-card").get_by_text("Arrest", exact=True).first).to_be_visible()
    page.get_by_text("As JSON").click()
    expect(page.locator("#record")).to_contain_text('"type": "Arrest"')
    assert page.locator("img").count() == 0


def test_the_api_reference_works_offline(page, address):
    page.goto(address)
    page.get_by_role("link", name="API reference").click()
    page.get_by_text("/extract").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"trigger"')
