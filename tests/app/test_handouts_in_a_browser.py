"""The web page as a student uses it, in a real Chromium with no network. It needs Chromium and Playwright."""

import shutil

import pytest

from app.panels.update import check_answer
from engine.lessons.player import load_lesson
from tests.app.test_handouts import ODD, run, write_lesson

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
LAPTOP = {"viewport": {"width": 1366, "height": 680}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def lesson(tmp_path_factory, qapp):
    path = write_lesson(tmp_path_factory.mktemp("handout"))
    run("export", path, path.with_suffix(".html"))
    return path


@pytest.fixture
def visit(browser, lesson):
    """Opens the lesson's web page. A test fails if the page has an error, or asks for anything but itself."""
    faults = []
    address = lesson.with_suffix(".html").as_uri()

    def open_page(device, number=1):
        page = browser.new_page(offline=True, **device)
        page.set_default_timeout(10_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
        page.goto(f"{address}#{number}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []


def picture(page):
    return page.wait_for_selector("#picture[aria-busy=false] svg").text_content()


def answer(page, typed):
    page.fill("#answer", typed)
    page.press("#answer", "Enter")
    return page.inner_text("#verdict")


def swipe(page, start, end):
    touch = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})


def test_a_laptop_pages_steps_and_chooses(visit):
    page = visit(LAPTOP)
    assert page.title() == page.inner_text("#caption") == ODD
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#caption") == "It becomes 2.5."
    assert ODD[:4] in picture(page)
    page.click("#step-through")
    assert page.inner_text("#caption").endswith("go led to b and paid −3.")
    assert "1.5" in picture(page)
    page.check("#testing")
    assert "1.5" not in picture(page)
    assert answer(page, "-1,5") == "✓ Right!"
    assert "1.5" in picture(page)
    for _ in range(3):  # to the second update, its answer, and the page again
        page.keyboard.press("Space")
    assert page.inner_text("#caption") == "It becomes 2.5."
    page.keyboard.press("End")
    assert page.get_attribute("#caption svg", "aria-label") == "γ²"
    assert page.inner_text("#contents option >> nth=3").strip() == "4. Which is γ²?"
    page.click("#choices button >> nth=0")
    assert page.inner_text("#choices .wrong").split("\n") == ["✕", ODD, "Not so."]
    assert page.locator("#choices .right").count() == 0
    page.keyboard.press("b")
    assert "This one" in page.inner_text("#choices .right")
    assert page.is_disabled("#next") and page.locator("b").count() == 0
    page.click("#previous")
    page.reload()
    assert page.inner_text("#number") == "3 / 4"


def test_typed_answers_get_the_windows_verdicts(visit, lesson):
    step = load_lesson(lesson).page(2).moment.snapshot.last_step
    page = visit(LAPTOP, 3)
    typed = ["-0,75", "-2.25", "-1", "7", "", "abc", "1/0", "0x10", "1,2,3", "-1.1", "-1,13", " −1.125 ", "-9/8"]
    verdicts = [answer(page, text) for text in typed]
    assert verdicts == [check_answer(step, text) for text in typed]
    assert "α is missing" in verdicts[0] and verdicts[-3:] == ["✓ Right!"] * 3


def test_a_phone_swipes_and_can_read_the_picture(visit):
    page = visit(PHONE, 2)
    swipe(page, (300, 200), (280, 400))
    assert page.inner_text("#number") == "2 / 4"
    swipe(page, (300, 200), (100, 210))
    assert page.inner_text("#number") == "3 / 4"
    assert "1.125" not in picture(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert 18 * page.eval_on_selector("#picture svg", "svg => svg.getScreenCTM().a") >= 12  # its least type
    page.fill("#answer", "1,125")
    page.tap("#sign")
    page.tap("#check")
    assert page.inner_text("#verdict") == "✓ Right!"
    assert "1.125" in picture(page)
    swipe(page, (100, 200), (300, 200))
    assert page.inner_text("#number") == "2 / 4"
