"""The HTML report, used in real Chromium."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.chromium import needs_browser
from tests.workspaces import FETCHBENCH, fetch_provider, question, results, search_provider

pytestmark = needs_browser


def search_rows(tab):
    return tab.locator(".grid").first.locator("tbody tr:visible")


def test_it_opens_with_the_findings(visit, written):
    opening = visit(written("html")).locator("header").inner_text()
    assert "No clear leader on the search board" in opening
    assert "broke: out of credit" in opening


def test_a_square_opens_the_reply_with_its_facts_marked(visit, written):
    tab = visit(written("html"))
    search_rows(tab).nth(1).get_by_role("link").first.click()
    chosen = tab.locator("dialog .chosen")
    assert chosen.locator("mark").all_inner_texts() == ["$12"]
    assert "Lacks 14 days" in chosen.inner_text()
    assert "HTTP 500" in tab.locator("dialog article").nth(1).inner_text()


def test_filters_and_paging(visit, written):
    tab = visit(written("html"))
    assert search_rows(tab).count() == 30
    tab.get_by_role("button", name="Show more").click()
    assert search_rows(tab).count() == 36
    tab.get_by_label("Disagreements").check()
    assert search_rows(tab).count() == 3  # price, and the two codes in the reply
    tab.get_by_label("Find a question").fill("SEAT cost")
    assert search_rows(tab).count() == 1
    tab.get_by_label("Find a question").fill("")
    tab.get_by_label("Misses", exact=True).check()
    statuses = tab.locator(".paging [role=status]").all_text_contents()
    assert statuses[:2] == ["Showing 30 of 36", "Showing 30 of 33"]  # search, then fetch


def test_the_keyboard_alone_is_enough(visit, written):
    tab = visit(written("html"))
    tab.get_by_label("Find a question").focus()
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        tab.keyboard.press(key)
    assert tab.evaluate("document.activeElement.id") == "search-2-1"
    tab.keyboard.press("Escape")
    assert tab.evaluate("document.activeElement.hash") == "#search-2-1"
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.textContent") == "Show more"


def test_it_reads_without_scripts(visit, written):
    tab = visit(written("html"), java_script_enabled=False)
    assert search_rows(tab).count() == 36
    assert not tab.locator(".filters").is_visible()
    assert not tab.locator("#search-1-0").is_visible()
    search_rows(tab).first.get_by_role("link").first.click()
    assert tab.locator("#search-1-0 mark").is_visible()


def test_a_phone_does_not_scroll_sideways_and_dark_is_dark(visit, written):
    tab = visit(written("html"), viewport={"width": 360, "height": 700}, color_scheme="dark")
    tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 27)"


def test_the_policy_stops_what_escaping_might_miss(browser, written, server):
    injected = f'<img src="{server.base}/seen"><script>document.title = "ran"</script><main>'
    tab = browser.new_page()
    tab.goto(server.add("/report", written("html").replace("<main>", injected)))
    assert tab.title().startswith("fetchbench")
    assert server.hits("/seen") == []


@pytest.fixture
def rendered(bench, server):
    phrase, old = "the onboarding took three weeks", datetime.now(UTC) - timedelta(days=2)
    url = server.add("/page", f"<h1>Reviews</h1><p>Dana says that {phrase}, which is long.</p>")
    providers = {
        "http": {"use": "http"},
        "api": fetch_provider(server.add("/api", {"text": "Reviews"})),
    }
    pages = [{"id": "reviews", "url": url, "phrases": [phrase], "checked": old}]
    bench.write([], providers, pages=pages, run={"browser": True})
    return bench


def test_fetch_tools_stand_beside_the_screenshot_unless_the_page_is_private(rendered, visit):
    subprocess.run([*FETCHBENCH, "-C", rendered.root, "run"], check=True, capture_output=True)
    section = visit(rendered("report", "-o", "-").stdout).locator("#pages")
    assert section.locator("img").evaluate("image => image.naturalWidth") > 0
    assert section.locator("h5").all_text_contents() == ["http read", "api not in the text"]
    assert section.inner_text().count("/page") == 1
    assert "data:image" not in rendered("report", "--public", "-o", "-").stdout


def test_a_private_source_is_not_named_for_having_needed_the_browser(bench, server):
    script = "<body><script>document.write('<p>It is $' + 12 + ' a seat.</p>')</script></body>"
    asked = question("price", server.add("/SECRET-page", script), "$12")
    providers = {"api": search_provider(server.add("/api", results("$12")))}
    bench.write([asked], providers, run={"browser": True})
    subprocess.run([*FETCHBENCH, "-C", bench.root, "run"], check=True, capture_output=True)
    assert bench.json("grade")["read_in_browser"] == [asked["source"]]
    assert "SECRET" not in bench("report", "--format", "json", "--public").stdout


def test_long_names_leave_the_scores_in_view(bench, server, visit):
    word, api = "Donau" * 12, search_provider(server.add("/api", results("$12")))
    asked = question(word, server.add("/page", "<p>It is $12.</p>"), "$12", question=word * 5)
    bench.write([asked], {f"{word}{n}": api for n in range(6)})
    subprocess.run([*FETCHBENCH, "-C", bench.root, "run"], check=True, capture_output=True)
    html = bench("report", "-o", "-").stdout
    for width in (360, 1200):
        tab = visit(html, viewport={"width": width, "height": 700})
        score = tab.locator(".ranking .score").first.bounding_box()
        assert score["x"] + score["width"] < width
        assert tab.evaluate("document.documentElement.scrollWidth") == width
