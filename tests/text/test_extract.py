import gzip
import random

import pytest

from fetchbench.text import extract, is_html_document, may_hold_text


def pdf(*lines):
    """The smallest PDF that prints these lines. Readers rebuild its missing index."""
    shown = "".join(f"({line}) Tj T* " for line in lines)
    stream = f"BT /F 12 Tf 14 TL 20 700 Td {shown}ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\n"
        "trailer<</Root 1 0 R>>\n%%EOF"
    ).encode()


HTML = [
    ("<title>Plans</title><h1>Team</h1>is\n\n  <b>$</b>4.99", "Plans\n\nTeam\n\nis $4.99"),
    ("<table><tr><td>10<td>25</table>", "10\n\n25"),
    ("<select><option>10<option>25</select>", "10\n\n25"),
    ("<button>10</button><button>25</button>", "10 25"),
    ("one<br>two<br><br>three", "one\ntwo\n\nthree"),
    ("<pre>a\n  b</pre>", "a\nb"),
    (
        "10<sup>6</sup>, 10<sup>-3</sup>, 1<sup>st</sup>, $5<sup><a>1</a></sup>",
        "10⁶, 10⁻³, 1st, $5¹",
    ),
    ("$49<sup>1,2</sup> 10<sup>&ndash;3</sup> $9<sup>.99</sup>", "$49¹,² 10⁻³ $9.99"),
    ("<sup>$</sup>24<sup>99</sup>, $1,024.<sup>50</sup>", "$24.99, $1,024.50"),
    ("24<sup>99</sup> €, 2<sup>10</sup> $5, $4.99<sup>12</sup>", "24.99 €, 2¹⁰ $5, $4.99¹²"),
    ("$49<sup><a href=#n>12</a></sup>", "$49¹²"),
    ("<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp>京<rt>きょう</ruby>都", "東京都"),
    ("a<script>b</script><style>c</style><!-- d --><template>e</template><img alt=f>", "a"),
    ("<details><summary>a</summary><p hidden>b</details><footer>c</footer>", "a\n\nb\n\nc"),
    ("<body><noscript><p>Team is $12</p></noscript>", "Team is $12"),
    ('<div><template shadowrootmode="open"><p>$12</p></template></div>', "$12"),
    ("<frameset><frame src=a></frameset>", ""),
    ("a *b* &amp;lt; [c](d)", "a *b* &lt; [c](d)"),
]


@pytest.mark.parametrize(("html", "text"), HTML)
def test_html(html, text):
    assert extract(html.encode(), "text/html").text == text


@pytest.mark.parametrize(("html", "text"), HTML)
def test_a_page_too_deep_for_a_tree_reads_the_same(html, text):
    assert extract(("<div>" * 10_001 + html).encode(), "text/html").text == text


MATH = "<math><mn>4096</mn><annotation>4096</annotation></math>"
TYPESETTER = "<script src=/MathJax.js></script>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (f"<span><span>{MATH}</span><span aria-hidden=true>4096</span></span> a", "4096 a"),
        (f"<nobr aria-hidden=true>4096</nobr><span>{MATH}</span> a", "4096 a"),
        (f"<p aria-hidden=true>a</p><p>b {MATH}</p>", "a\n\nb 4096"),
        ("<math>\n<msup>\n<mn>10</mn>\n<mrow><mo>−</mo>\n<mn>3</mn></mrow></msup></math>", "10⁻³"),
        ("<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 1/2"),
        ("<script type=math/tex>2^{10}</script><script type=math/tex id=drawn>5</script>", "2¹⁰"),
        (TYPESETTER + r"\(1{,}200\) <code>\(a\)</code>", r"1,200 \(a\)"),
        (r"\(1{,}200\)", r"\(1{,}200\)"),
        ("$<span>24</span><span class=price-cents>99</span>", "$24.99"),
        ("19<span class=decimal>99</span>", "1999"),
    ],
)
def test_formulas_and_styled_prices(html, text):
    assert extract(html.encode(), "text/html").text == text


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (r"It is $\boxed{45 \text{ days}}$.", "It is 45 days."),
        (r"\boxed{\text{Paris}} and \textbf{\$12}", "Paris and $12"),
        ("About $1{,}200$ or 1{,}300, and $4096$.", "About 1,200 or 1,300, and 4096."),
        (r"\(3 \times 10^{8}\) at $20^\circ$C", r"3 × 10⁸ at 20°C"),
        ("$$\n1\\frac{1}{2} \\le 99.9\\%\n$$", "1 1/2 ≤ 99.9%"),
        (r"\[ \mathrm{x} = 5 \]", "x = 5"),
        ("a <script>b()</script> c <style> p { x: y } </style> d", "a c d"),
        ("a\n\n<script>\nb()\n\nc()\n</script>\n\nd <!-- e --> f", "a\n\nd f"),
        ('a <a\n  href="/b" title="c > d">e</a> <img src="https://f.example/g', "a e"),
    ],
)
def test_markup_in_markdown_goes(markdown, text):
    assert extract(markdown.encode(), "text/markdown").text == text


@pytest.mark.parametrize(
    "text",
    [
        "From $5 to $10, or $5-$10, or $5 (US$).",
        "Set $HOME/$USER and ${a}${b}. Rated $$ or $$$.",
        r"Open C:\temp\left now.",
        "Put it in a <script> tag.\n\nLogs last 45 days.\n\nEnd with </script> as usual.",
        "<style>: the element.\n\nLogs last 45 days.\n\n</style> ends it, of course.",
        'Add <script src="a.js"> last\n\nLogs last 45 days.\n\nThen </script>.',
        "Begin with <!-- always.\n\nLogs last 45 days.\n\nEnd with --> too.",
        'Use <div class="x and so on\n\nPro costs $20, and "Team" > that.',
        'Use <div class="x and so on. Pro costs $20.',
        "Use <div class=x and so on\nPro costs $20.",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert extract(text.encode(), "text/markdown").text == text


def test_the_title_is_the_pages_own():
    page = b"<html><title> A &amp;\n B </title><svg><title>icon</title></svg>"
    assert extract(page).title == "A & B"
    assert extract(b"<html><body><svg><title>icon</title></svg>").title == ""


@pytest.mark.parametrize(
    ("body", "content_type"),
    [(b"<p>Now \n <del>$20</del> $15", "text/html"), (b"# Now\n\n~~$20~~ $15", "text/markdown")],
)
def test_struck_text_is_marked(body, content_type):
    document = extract(body, content_type)
    assert [document.text[start:end] for start, end in document.struck] == ["$20"]


@pytest.mark.parametrize(
    ("body", "content_type", "format", "text"),
    [
        (b"<!DOCTYPE html><p>a<p>b", "application/octet-stream", "html", "a\n\nb"),
        (b"<?xml version='1.0'?><html><p>a</p></html>", "text/xml", "html", "a"),
        (b"<div>a</div><div>b</div>", None, "html", "a\n\nb"),
        (b"<!doctype html><p>a", "application/pdf", "html", "a"),
        (gzip.compress(b"<html>a"), "application/gzip", "html", "a"),
        (b"# A\n\nSee [b](/c).", "text/plain", "markdown", "A\n\nSee b."),
        (rb"Set max\_size", "text/plain", "markdown", "Set max_size"),
        (b"x " * 5000 + b"*15* days", "text/plain", "markdown", "x " * 5000 + "15 days"),
        (b"AT&amp;T is <b>$5</b>", "text/plain", "markdown", "AT&T is $5"),
        (b"# A\n\n**15** days", "text/html", "markdown", "A\n\n15 days"),
        (b'100,200,"1,500"', "text/csv", "text", '100, 200, "1,500"'),
        (b"<?xml?><html><title/><script src='a'/><p>a", "application/xhtml+xml", "html", "a"),
        (b"<html><math><msup><mn>10</mn><mn>6</mn></msup></math>", None, "html", "10⁶"),
        (b"int *a, *b; <T>\r\n\r\nnext", "text/plain", "text", "int *a, *b; <T>\n\nnext"),
        (b'{"a":[100,200],"b":"caf\\u00e9"}', "text/html", "json", '{"a":[100, 200], "b":"café"}'),
        (b'["\\ud83d", "cut', "application/json", "json", '["\ufffd", "cut'),
        (b"<r><a>10</a><b>25 <i>m</i>s</b></r>", "text/xml", "xml", "10\n\n25 ms"),
        (
            b"<rss><d>&lt;b&gt;$5&lt;/b&gt;</d><d><![CDATA[a&b]]></d></rss>",
            None,
            "xml",
            "$5\n\na&b",
        ),
        (pdf("Team is $12"), "text/html", "pdf", "Team is $12"),
        (pdf("Use authen-", "tication"), None, "pdf", "Use authen-\ntication"),
        (pdf(), "application/pdf", "pdf", ""),
        (pdf("Team is $12")[:150], "application/pdf", "pdf", ""),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\2\0\0\0", "image/png", "text", ""),
        (b"", None, "text", ""),
    ],
    ids=lambda value: "body" if isinstance(value, bytes) else str(value)[:20],
)
def test_the_content_decides_the_format(body, content_type, format, text):
    document = extract(body, content_type)
    assert (document.format, document.text) == (format, text)


@pytest.mark.parametrize(
    ("text", "is_page"),
    [
        ("\ufeff <!-- a --> <!DOCTYPE HTML><p>", True),
        ('<html lang="en">', True),
        ("<header>a</header>", False),
        ("Start with `<html>`.", False),
    ],
)
def test_is_html_document(text, is_page):
    assert is_html_document(text) is is_page


@pytest.mark.parametrize(
    ("start", "may"),
    [
        (b"<html>a", True),
        (gzip.compress(b"%PDF-1.4" + bytes(999))[:-9], True),
        (gzip.compress(b"a.tar" + bytes(999)), False),
        (b"\x1f\x8b damaged", False),
        (b"PK\x03\x04" + b"stored text " * 99, False),
    ],
    ids=["page", "zipped pdf", "tarball", "damaged", "zip"],
)
def test_the_first_bytes_tell_an_archive(start, may):
    assert may_hold_text(start) is may


def test_source_code_keeps_what_looks_like_markup():
    code = "# Calls `f`.\n\nf(*args, **kwargs)"
    assert extract(code.encode(), "text/plain", "https://harbor.example/f.py").text == code


def test_no_bytes_raise():
    pick = random.Random(1)
    openings = [b"", b"%PDF-1.4", b"\x1f\x8b", b"<html>", b"\xff\xfe", b'{"', b"<?xml "]
    types = [None, "text/html; charset=utf-32", "text/xml; charset=idna", "application/json"]
    for _ in range(200):
        body = pick.choice(openings) + pick.randbytes(pick.randint(0, 40))
        text = extract(body, pick.choice(types)).text
        assert text.encode("utf-8").decode("utf-8") == text
