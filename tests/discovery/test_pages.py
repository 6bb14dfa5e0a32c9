"""The pages, in a real Chromium."""

from tests.discovery.conftest import UNMET

MARKUP = 'book a table <script>document.title="run"</script><img src=x onerror="document.title=1"> {{ 7*7 }}'


def assert_self_contained_and_fitting(browser, page):
    for width in (500, 1280):
        browser.open(page, width)
        assert browser.value("document.documentElement.scrollWidth <= innerWidth")
    assert browser.value("performance.getEntriesByType('resource').length") == 0
    assert browser.texts("script, img, link, iframe") == []


def test_the_discovery_page(browser, command, log, tmp_path):
    command("discover", log([*UNMET, MARKUP, "please find " + "a-very-long-word-" * 30]))
    assert_self_contained_and_fitting(browser, tmp_path / "results/discover.html")
    assert browser.texts("#group-1 h3") == ["book table"]
    assert "book" in browser.texts("#group-1 .action")
    assert "table" in browser.texts("#group-1 .object")

    shades = (
        "new Set([...document.querySelectorAll('.said span')].map(s => getComputedStyle(s).background)).size"
    )
    assert browser.value(shades) == 3
    is_keyed = "document.querySelector('.key .scale').offsetWidth > 0"
    assert not browser.value(is_keyed)
    browser.click("#attention")
    assert browser.value(is_keyed)
    assert browser.value(shades) > 10
    browser.click("aside li:nth-child(2) a")
    assert browser.texts(":target h3") == ["order pizza"]


def test_users_markup_stays_text(browser, command, log, tmp_path):
    command("discover", log([MARKUP] * 2), "--no-mask")
    assert_self_contained_and_fitting(browser, tmp_path / "results/discover.html")
    assert browser.texts(".said") == [MARKUP]
    assert browser.value("document.title") == "What users want"


def test_the_audit_page_marks_the_setting_on_the_curve(browser, command, example_model, tmp_path):
    command("audit", "--model", example_model)
    assert_self_contained_and_fitting(browser, tmp_path / "results/audit.html")
    point = "new DOMPoint(...['cx', 'cy'].map(name => document.querySelector('circle').getAttribute(name)))"
    assert browser.value(f"document.querySelector('polyline').isPointInStroke({point})")
    assert " ↔ " in browser.texts("article h3")[0]
    assert len(browser.texts(".button")) == 2 * len(browser.texts(".question")) > 0
    assert len(browser.texts(".remedy")) == len(browser.texts("article"))

    phone = {"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True}
    browser.send("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params=phone)
    try:
        assert browser.value("document.documentElement.scrollWidth") == 360
        assert browser.value("13 * document.querySelector('svg text').getScreenCTM().a") >= 12
    finally:
        browser.send("/goog/cdp/execute", cmd="Emulation.clearDeviceMetricsOverride", params={})
