"""Which phrases are proposed."""

import gzip
import json

import html2text
import markdownify
import pytest
import trafilatura

from fetchbench import find_fact
from fetchbench.authoring.truth.phrases import propose_phrases
from fetchbench.model import Document
from fetchbench.practice import respond
from fetchbench.text import decode, extract
from tests.blocked.pages import PARAGRAPHS
from tests.material import SHARED_DATA, needs_shared_data

FIRST, MIDDLE, LAST = (
    "Lighthouse keepers rarely complained",
    "Gulls follow every boat",
    "Fog hid the quay",
)
TEXT = f"{FIRST}.\n\n{MIDDLE}.\n\nNets dry on poles.\n\n{LAST}."


def test_one_comes_from_each_end():
    assert propose_phrases(Document(TEXT), "") == (FIRST, LAST)


@pytest.mark.parametrize(
    ("document", "url", "elsewhere"),
    [
        (Document(TEXT, title=f"{FIRST} | News"), "", {}),
        (Document(TEXT), "https://a.example/lighthouse-keepers-rarely-complained", {}),
        (Document(TEXT), "", {"wall": f"{FIRST}. Subscribe to keep reading."}),
        (Document(TEXT), "", {"markup": f'<meta name=description content="{FIRST}.">'}),
        (Document(f"{TEXT}\n\n12 {FIRST}th. So, {FIRST.lower()}—again"), "", {}),
        (Document(TEXT.replace(FIRST, "Please enable cookies in your browser")), "", {}),
    ],
    ids=["title", "url", "wall", "summary", "repeated", "wall's talk"],
)
def test_none_can_be_had_without_reading_the_page(document, url, elsewhere):
    assert propose_phrases(document, url, **elsewhere)[0] == MIDDLE


def test_the_main_content_is_preferred_to_what_surrounds_it():
    advert = "Magnificent discounted catamarans await adventurous subscribers everywhere today."
    main = "\n\n".join(PARAGRAPHS)
    phrases = propose_phrases(Document(f"{advert}\n\n{main}"), "", main=main)
    assert len(phrases) == 2 and all(phrase in main for phrase in phrases)


@pytest.mark.parametrize(
    "text",
    [
        "港の灯台は毎晩ゆっくりと回り続けています。\n\n漁師たちは夜明け前に小さな船で出かけます。",
        "बंदरगाह पर सुबह बहुत भीड़ होती है।\n\nमछुआरे शाम को अपने घर लौट आते हैं।",
    ],
)
def test_other_scripts(text):
    first, last = propose_phrases(Document(text), "")
    assert first in text.split("\n\n")[0] and last in text.split("\n\n")[1]


@pytest.mark.parametrize(
    "text", ["", "Home\n\nAbout", "Only this one short sentence.", "1 2 3 4 5"]
)
def test_too_little_text_gives_none(text):
    assert propose_phrases(Document(text), "") == ()


def test_a_pdf_has_one_near_each_end():
    document = extract(respond("/tides.example/almanac.pdf", {}).body)
    first, last = (document.text.index(phrase) for phrase in propose_phrases(document, ""))
    assert first < 0.05 * len(document.text) and last > 0.95 * len(document.text)


@needs_shared_data
def test_proposals_for_real_pages_survive_common_converters():
    folder = SHARED_DATA / "real-pages"
    lines = (folder / "phrases.jsonl").read_text(encoding="utf-8").splitlines()
    for page in map(json.loads, lines[::25]):
        body = gzip.decompress((folder / "pages" / page["file"]).read_bytes())
        markup = decode(body, None)
        main = trafilatura.extract(markup, output_format="markdown", include_comments=False)
        phrases = propose_phrases(extract(body), page["url"], markup=markup, main=main)
        assert len(phrases) == 2, page["file"]
        converters = [html2text.html2text, markdownify.markdownify]
        if len(main) > 1000:  # a shorter post may lack two phrases of its own
            converters.append(trafilatura.extract)
        for convert in converters:
            text = convert(markup)
            assert all(find_fact(phrase, text) for phrase in phrases), (page["file"], convert)
