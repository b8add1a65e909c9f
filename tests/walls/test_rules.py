"""Walls of no known vendor, and pages that only look like walls. All are written for the test."""

import markdownify
import pytest

from fetchbench.text import extract
from fetchbench.text.walls import recognise_wall

MENU = '<nav><a href="/">Home</a> <a href="/docs">Docs</a> <a href="/login">Log in</a></nav>'
WIDGET = '<div class="g-recaptcha"></div><script src="/recaptcha/api.js"></script>'
BANNER = "<p>We value your privacy. We use cookies to improve your visit.</p><p>Accept all</p>"
PRICE = "<p>The Team plan costs $20 a month.</p>"

WALLS = [
    ("captcha", "<h1>One more step</h1><p>Please verify you are a human to continue.</p>"),
    ("captcha", "<p>To continue, please confirm that you're not a robot.</p><p>Ref: 8812-aa</p>"),
    ("captcha", "<h1>Sicherheitsabfrage</h1><p>Bitte bestätigen Sie, dass Sie kein Roboter sind."),
    ("captcha", "<p>Veuillez confirmer que vous n’êtes pas un robot.</p>"),
    ("captcha", "<h1>Ой!</h1><p>Подтвердите, что вы не робот</p>"),
    ("captcha", "<p>访问验证：请按住滑块，拖动到最右边</p>"),
    ("challenge", "<h1>Hold tight</h1><p>We're checking your browser. This takes 5 seconds.</p>"),
    ("challenge", "<h1>Pardon Our Interruption</h1>"),
    ("block", "<h1>Access Denied</h1><p>Reference&#32;&#35;18&#46;2d351ab8&#46;155733&#46;a4e1"),
    ("block", "<h1>403 Forbidden</h1><hr><center>nginx/1.25.3</center>"),
    ("block", f"{MENU}<h1>Sorry</h1><p>We have detected unusual activity from your network.</p>"),
    ("block", "<h1>Acceso denegado</h1>"),
    ("rate_limit", "<h1>Too Many Requests</h1><p>Please try again in 30 seconds.</p>"),
    ("login", f"{MENU}<h1>Sign in to continue</h1><p>Forgot your password?</p>"),
    ("login", "<p>The council met on Monday to discuss the bridge.<p>Subscribe to keep reading."),
    ("consent", f"<h1>Before you continue</h1>{BANNER}"),
    ("soft_404", f"{MENU}<h1>Oops!</h1><p>The page you are looking for does not exist.</p>"),
    ("soft_404", f"{MENU}<h1>Seite nicht gefunden</h1>"),
    ("js_shell", "<p>This site requires JavaScript.</p><script src=a.js></script>"),
]

PAGES = [
    "<p>Hello</p>",
    PRICE,
    f"<title>Pricing | Acme</title>{MENU}{PRICE}<script src=a.js></script>",
    f"{BANNER}{PRICE}",
    f"{PRICE}<noscript>You need to enable JavaScript to run this app.</noscript>",
    f"<h1>Contact</h1><p>Call 555 0100, Monday to Friday from 9 to 5.</p>{WIDGET}"
    "<p>Please verify you are human.</p>",
    f"<h1>Contact</h1><p>Phone: 555 0100</p><form><textarea></textarea>{WIDGET}"
    "<p>Please verify you are human.</p></form>",
    f"<form><input type=password></form>{PRICE}<p>Log in to leave a comment.</p>",
    f"{PRICE}<p>Sign in to see more.</p>",
    f'{PRICE}<script src="/_Incapsula_Resource?x=1"></script>',
    f'{PRICE}<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>',
    "<h1>Rate limits</h1><p>Each key may make 100 requests a minute.</p>"
    "<h2>429 Too Many Requests</h2><p>The Retry-After header gives the seconds to wait.</p>",
    "<h1>Errors</h1><table><tr><td>403</td><td>Forbidden</td></tr>"
    "<tr><td>429</td><td>Too Many Requests</td></tr></table>",
    "<h1>CAPTCHA</h1><p>A CAPTCHA asks you to prove you are human.</p>",
    '<h1>Bot walls</h1><p>Cloudflare says "Sorry, you have been blocked" or "Just a moment...".</p>'
    "<p>Look for <code>window._cf_chl_opt = {}</code> or <code>px-captcha</code>.</p>",
    "<h1>How to fix a block</h1><p>Sorry, you have been blocked</p><p>Turn off your VPN.</p>",
    "<h1>Are you a robot?</h1><p>Luis von Ahn and his colleagues coined the term in 2003.</p>"
    "<p>Early tests showed warped letters, which software of the day could not read.</p>"
    "<p>Later ones turned to photographs of buses and street signs.</p>",
    "<h1>Just a moment</h1><p>A poem about the last light of an autumn day,"
    " and what it leaves.</p>",
]


def served(markup, **response):
    text = extract(markup.encode(), "text/html; charset=utf-8").text
    return recognise_wall(text, markup=markup, **{"status": 200, **response})


def in_every_form(markup):
    walls = (
        served(markup),
        recognise_wall(markup),
        recognise_wall(markdownify.markdownify(markup)),
    )
    return [wall and wall.kind for wall in walls]


@pytest.mark.parametrize(("kind", "markup"), WALLS)
def test_wording_of_a_wall(kind, markup):
    assert in_every_form(markup) == [kind] * 3


@pytest.mark.parametrize("markup", PAGES)
def test_an_ordinary_page(markup):
    assert in_every_form(markup) == [None] * 3


@pytest.mark.parametrize(
    ("kind", "markup"),
    [
        ("captcha", f"<h1>Varmista</h1><form>{WIDGET}</form>"),
        ("login", "<h1>Kirjaudu</h1><form><input name=user><input type=password></form>"),
        ("challenge", "<p>Odota</p><script>document.cookie = 'a=1'; location.reload()</script>"),
        ("js_shell", f"{MENU}<div id=root></div><script src=a.js></script>"),
        ("js_shell", f"{MENU}<p>Ladataan</p><p>Loading…</p><script src=a.js></script>"),
    ],
)
def test_structure_gives_a_weak_sign_in_any_language(kind, markup):
    wall = served(markup)
    assert (wall.kind, wall.sure) == (kind, False)


def test_sure_needs_a_vendors_mark_or_two_notices_and_no_content():
    assert served("<script>window._cf_chl_opt = {}</script>").sure
    assert served("<h1>Are you a robot?</h1><p>Please complete the security check.</p>").sure
    assert not served("<h1>Are you a robot?</h1>").sure
    assert not served(f"<h1>Are you a robot?</h1><p>Please solve the CAPTCHA.</p>{PRICE}").sure
    assert not served("<h1>Access denied</h1><h2>403 Forbidden</h2>").sure


def test_a_header_decides_alone_but_a_vendors_presence_does_not():
    wall = served(PRICE * 500, headers={"CF-Mitigated": "challenge"})
    assert (wall.kind, wall.vendor, wall.sure) == ("challenge", "cloudflare", True)
    assert served(PRICE, headers={"Server": "cloudflare", "X-DataDome": "protected"}) is None


@pytest.mark.parametrize(
    ("status", "kind"),
    [(401, "login"), (403, "block"), (429, "rate_limit"), (404, None), (500, None)],
)
def test_a_refusing_status_is_a_wall_and_other_errors_are_not(status, kind):
    wall = served("<h1>Not Found</h1>", status=status)
    assert (wall and wall.kind) == kind


def test_the_final_address():
    assert served("<p>Tervetuloa", url="https://a.example/login?next=/p").kind == "login"
    assert served(PRICE, url="https://a.example/docs/login") is None


def test_a_fetch_apis_preamble_is_not_content():
    reply = "Title: Just a moment...\n\nURL Source: https://a.example/1\n\nMarkdown Content:\n"
    assert recognise_wall(reply).vendor == "cloudflare"


@pytest.mark.parametrize("text", ["", " \n", "\0", "\ud800", "<p>\ud800", "[" * 5000, '{"a": 1}'])
def test_odd_text_is_no_wall(text):
    assert recognise_wall(text) is None


def test_each_further_sign_allows_more_content_beside_a_notice():
    notice = "<p>Please verify you are human.</p>"
    advice = "<p>Shared offices often send a great deal from a single gateway.</p>" * 5
    assert served(notice + advice) is None
    assert served(notice + advice + "<p>IP: 203.0.113.9</p>").kind == "captcha"
    assert served(notice + advice * 3 + "<p>IP: 203.0.113.9</p>") is None
    assert served(notice + advice * 3 + "<p>IP: 203.0.113.9</p>" + WIDGET).kind == "captcha"


def test_an_apps_root_with_a_placeholder_in_any_language():
    assert served("<div id=app><p>Hetkinen</p></div><script src=a.js></script>").kind == "js_shell"
    assert served("<div id=app><h1>Hetkinen</h1></div><script src=a.js></script>") is None


def test_an_error_page_that_apologises_is_a_wall_only_when_served_as_a_success():
    markup = "<p>Sorry. Please reload, or tell your administrator.</p>"
    assert served(markup).kind == "block"
    assert served(markup, status=500) is None
