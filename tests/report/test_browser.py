"""The HTML report, used in real Chromium."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.chromium import needs_browser
from tests.workspaces import FETCHBENCH, fetch_provider, question, results, search_provider

pytestmark = needs_browser

PHONE = {"width": 360, "height": 740}
ROWS, GRID = ".grid tbody tr:visible", '.grid[data-board="search"]'


def address(tab):
    return tab.url.partition("#")[2]


def ranking(tab):
    return tab.locator(".ranking:visible bdi").all_inner_texts()


def is_in_view(tab, locator):
    box, screen = locator.bounding_box(), tab.viewport_size
    return box["x"] + box["width"] <= screen["width"] and 0 <= box["y"] < screen["height"]


def test_the_first_screen_is_the_decision_and_the_table_sorts(visit, written):
    tab = visit(written("html"))
    view = tab.locator(".view:visible")
    expect(view.locator("h1")).to_have_text("No clear leader on the search board")
    assert view.locator(".picks dd > b").all_inner_texts() == [*["good"] * 3, "good and broken"]
    expect(view.locator(".alerts").first).to_contain_text("broke: not measured: out of credit")
    assert is_in_view(tab, view.locator(".ranking tbody tr").last)

    view.get_by_label("What per 1k means").click()
    expect(view.locator("[popover]:visible")).to_contain_text("US dollars for 1,000 calls")
    cost = view.get_by_role("button", name="Cost", exact=True).first
    cost.click()
    assert (ranking(tab), address(tab)) == (["broken", "good"], "search?sort=per+1k")
    tab.reload()
    assert ranking(tab) == ["broken", "good"]
    cost.press("Enter")
    assert ranking(tab) == ["good", "broken"]

    tab.get_by_role("link", name="Key", exact=True).click()
    dropped = tab.locator("#key article", has_text="SECRET-dropped").inner_text()
    assert "https://SECRET.example/SECRET-page" in dropped
    assert "The page says now\nThe codes are SECRET0" in dropped
    tab.go_back()
    assert ranking(tab) == ["good", "broken"]


def test_a_reply_has_an_address_and_back_closes_it(visit, written):
    tab = visit(written("html"), "#questions?class=price")
    tab.locator(f"{GRID} .shown a").first.click()
    chosen = tab.locator("dialog .chosen")
    assert address(tab) == "search/both/good"
    assert chosen.locator("mark").all_inner_texts() == ["$12"]
    assert chosen.locator(".facts .bad").all_inner_texts() == ["Lacks 14 days"]
    tab.locator("dialog").get_by_role("link", name="broken").click()
    expect(chosen).to_contain_text("HTTP 500")
    assert chosen.locator(".facts .bad").all_inner_texts() == ["Lacks $12", "Lacks 14 days"]
    assert chosen.locator("mark, .good").count() == 0
    tab.go_back()
    expect(tab.locator("dialog")).to_be_hidden()
    assert (address(tab), tab.locator(f"{GRID} .shown").count()) == ("questions?class=price", 1)

    tab = visit(written("html"), "#answer/price/sage")
    ending = tab.locator("dialog .chosen").get_by_text("THE-END")
    expect(ending).to_be_hidden()
    tab.get_by_text("The whole text").click()
    expect(ending).to_be_visible()
    tab.get_by_role("link", name="Close").click()
    expect(tab.locator("#questions")).to_be_visible()
    tab.wait_for_url("**#questions")


def test_filters_are_in_the_address(visit, written):
    tab = visit(written("html"), "#questions")
    for label, choice, rows in [
        ("Board", "search", 30),
        ("Found by", "good", 3),  # price, and the two codes in its reply
        ("Missed by", "broken", 3),
        ("Class", "price", 0),
        ("Found by", "", 1),
    ]:
        tab.get_by_label(label, exact=True).select_option(choice)
        assert tab.locator(ROWS).count() == rows
        assert ("Nothing matches" in tab.get_by_role("status").inner_text()) == (rows == 0)
    tab.get_by_role("button", name="Clear").click()
    tab.get_by_label("Find", exact=True).press_sequentially("what's SEAT")  # the key has What’s
    assert tab.locator(ROWS).count() == 5  # on every board of questions
    tab.get_by_label("Show", exact=True).select_option("disagreements")
    assert address(tab) == "questions?find=what%27s+SEAT&show=disagreements"
    tab.get_by_role("link", name="Method").click()
    for step in (tab.go_back, tab.reload):
        step()
        expect(tab.get_by_label("Find", exact=True)).to_have_value("what's SEAT")
        expect(tab.locator(ROWS)).to_have_count(2)  # search and agents

    tab.get_by_role("link", name="Search", exact=True).click()
    tab.get_by_text("Why did they miss?").first.click()
    tab.get_by_role("link", name="33", exact=True).click()
    expect(tab.get_by_label("Missed by")).to_have_value("good")


def test_the_keyboard_alone_is_enough(visit, written):
    tab = visit(written("html"), "#questions")
    tab.get_by_role("button", name="Clear").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("dialog .chosen h3 a")).to_have_text("broken")
    tab.keyboard.press("Escape")
    tab.wait_for_url("**#questions")
    expect(tab.locator('[href="#search/both/broken"]').first).to_be_focused()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")  # Show more
    assert tab.evaluate("document.activeElement.hash") == "#search/SECRET-id-28/good"


def test_it_reads_and_prints_without_scripts(visit, written):
    tab = visit(written("html"), java_script_enabled=False)
    assert tab.locator(".view:visible").get_attribute("id") == "search"
    tab.get_by_role("link", name="Questions", exact=True).click()
    assert tab.locator(".view:visible").get_attribute("id") == "questions"
    assert tab.locator(f"{GRID} tbody tr:visible").count() == 36
    tab.locator(f"{GRID} a").first.click()
    assert tab.locator("article:target mark").inner_text() == "$12"
    tab.get_by_role("link", name="Close").click()
    assert tab.locator("article:visible").count() == 0
    tab.emulate_media(media="print", color_scheme="dark")
    assert tab.locator(".ranking:visible").count() == 6
    assert tab.evaluate("getComputedStyle(document.body).color") == "rgb(20, 25, 28)"


def test_a_phone_keeps_the_score_the_cost_and_the_headings_in_view(bench, server, visit):
    word, api = "Donau" * 5, search_provider(server.add("/api", results("$12")), price=0.005)
    source = server.add("/page", "<p>It is $12.</p>")
    asked = [question(f"{word}{n}", source, "$12", question=f"{word * 5} {n}") for n in range(9)]
    bench.write(asked, {f"{word}{n}": api for n in range(10)})
    subprocess.run([*FETCHBENCH, "-C", bench.root, "run"], check=True, capture_output=True)
    tab = visit(bench("report", "-o", "-").stdout, viewport=PHONE, color_scheme="dark")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 18, 20)"
    tab.get_by_text("too busy").evaluate_all("notices => notices.forEach(n => n.remove())")
    assert tab.evaluate("document.documentElement.scrollHeight") <= 4 * PHONE["height"]
    cost = tab.locator(".ranking").get_by_text("~$5.00").first.bounding_box()
    assert cost["x"] + cost["width"] < PHONE["width"]
    tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    for view in ("Search", "Key", "Method", "Questions"):
        tab.get_by_role("link", name=view, exact=True).click()
        assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    tab.evaluate("scrollTo(0, 900)")
    assert is_in_view(tab, tab.locator(".grid thead th").last)
    assert is_in_view(tab, tab.get_by_role("link", name="Method"))


def test_the_policy_stops_what_escaping_might_miss(browser, written, server):
    injected = f'<img src="{server.base}/seen"><script>document.title = "ran"</script><main>'
    tab = browser.new_page()
    tab.goto(server.add("/report", written("html").replace("<main>", injected)))
    assert tab.title().startswith("fetchbench")
    assert server.hits("/seen") == []


@pytest.fixture
def rendered(bench, server):
    """A page set, and a question whose source needs the browser."""
    phrase, old = "the onboarding took three weeks", datetime.now(UTC) - timedelta(days=2)
    url = server.add("/page", f"<h1>Reviews</h1><p>Dana says that {phrase}, which is long.</p>")
    script = "<body><script>document.write('<p>It is $' + 12 + ' a seat.</p>')</script></body>"
    providers = {
        "http": {"use": "http"},
        "api": fetch_provider(
            server.add("/api", {"text": "Lee liked the product, and says so at length."})
        ),
    }
    asked = question("price", server.add("/SECRET-page", script), "$12")
    pages = [{"id": "reviews", "url": url, "phrases": [phrase], "checked": old}]
    bench.write([asked], providers, pages=pages, run={"browser": True})
    subprocess.run([*FETCHBENCH, "-C", bench.root, "run"], check=True, capture_output=True)
    return bench


def test_what_the_browser_saw_stands_beside_the_replies_unless_it_is_private(rendered, visit):
    tab = visit(rendered("report", "-o", "-").stdout, "#blocked")
    tab.get_by_role("link", name="Compare the replies to one page").click()
    expect(tab.locator("dialog .facts .tag:is(.good, .bad)")).to_contain_text(["Has", "Lacks"])
    tab.locator("dialog img").evaluate("image => image.decode()")
    assert "data:image" not in rendered("report", "--public", "-o", "-").stdout
    assert "SECRET" in rendered.json("grade")["read_in_browser"][0]
    assert "SECRET" not in rendered("report", "--format", "json", "--public").stdout
