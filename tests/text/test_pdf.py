import gzip
from pathlib import Path

import pytest

from fetchbench.text import extract

POLICY = Path("/usr/share/doc/debian-policy/policy.pdf.gz")


def line(y, text, size=11):
    return f"BT/F {size} Tf 72 {y} Td({text})Tj ET\n"


def text_of(*pages, field=None):
    """Each page is a content stream. Readers rebuild the file's missing index."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{'/AcroForm<</Fields[3 0 R]>>' if field else ''}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<</Type/Annot/Subtype/Widget/FT/Tx/T(period){field or ''}>>",
    ]
    for n, content in enumerate(pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F{font}>>>>"
            f"/Contents {5 + 2 * n} 0 R{'/Annots[3 0 R]' if field else ''}>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    body = "".join(f"{n} 0 obj{each} endobj\n" for n, each in enumerate(objects, 1))
    return extract(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")).text


def test_a_sentence_runs_over_a_footer_and_a_header_which_are_kept():
    first = line(90, "Backups are kept for") + line(40, "Terms, page 7")
    second = line(750, "Revision 3") + line(700, "90 days.")
    assert text_of(first, second) == "Backups are kept for\n90 days.\n\nTerms, page 7\nRevision 3"


def test_a_running_footer_moves_but_a_heading_stays():
    first = line(90, "It ends here.") + line(40, "Page 1")
    second = line(750, "Refunds") + line(700, "None.") + line(40, "Page 2")
    assert text_of(first, second) == "It ends here.\n\nRefunds\nNone.\n\nPage 1\nPage 2"


def test_a_sentence_runs_over_footnotes():
    first = (
        line(224, "Backups") + line(212, "are") + line(200, "kept for") + line(180, "1 Note.", 8)
    )
    assert text_of(first, line(600, "90 days.")) == "Backups\nare\nkept for\n90 days.\n\n1 Note."


def test_double_spaced_lines_are_no_footers():
    lines = [f"line {letter}" for letter in "abcdefghjk"]
    first = "".join(line(168 - 24 * n, text) for n, text in enumerate(lines[:5]))
    second = "".join(line(720 - 24 * n, text) for n, text in enumerate(lines[5:]))
    assert text_of(first, second) == "\n".join(lines)


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        ("(Z)-111(¨)444(urich)", "Zürich"),
        ("(cafe)444(´)-111( au lait)", "café au lait"),
        ("(it´s `a)", "it´s `a"),
    ],
)
def test_an_accent_joins_the_letter_that_it_is_drawn_over(drawn, text):
    assert text_of(f"BT/F 11 Tf 72 700 Td[{drawn}]TJ ET") == text


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("/Rect[200 696 300 712]", "Kept for: 45 days\nSigned."),
        ("/Rect[200 496 300 512]", "Kept for:\nSigned.\n45 days"),
        ("/Rect[200 696 300 712]/F 2", "Kept for:\nSigned."),
    ],
    ids=["beside its label", "alone", "hidden"],
)
def test_a_filled_field_is_read(field, text):
    assert (
        text_of(line(700, "Kept for:") + line(600, "Signed."), field=f"/V(45 days){field}") == text
    )


@pytest.mark.skipif(not POLICY.exists(), reason="Debian's debian-policy package is not installed")
def test_a_real_manuals_running_header_leaves_its_text():
    text = extract(gzip.decompress(POLICY.read_bytes())).text
    assert text.count("Debian Policy Manual, Release") > 150
    assert text.find("Debian Policy Manual, Release") > 0.9 * len(text)
