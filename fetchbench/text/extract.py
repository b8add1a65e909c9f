"""Any bytes to the one block-aware text on which everything is matched."""

import re

from fetchbench.model import Document
from fetchbench.text.charset import decode


def is_html_document(text: str) -> bool:
    return re.match(r"\s*<(!doctype html|html|head|body)", text[:2000], re.I) is not None


def extract(body: bytes, content_type: str | None = None, url: str = "") -> Document:
    if body.startswith(b"%PDF"):
        import pypdfium2

        try:
            pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(body)]
        except pypdfium2.PdfiumError:
            pages = []
        return Document("\n\n".join(pages).strip(), format="pdf")
    text = decode(body, content_type)
    if "html" not in (content_type or "") and not is_html_document(text):
        return Document(text.strip())
    from selectolax.lexbor import LexborHTMLParser

    text = re.sub(r"(?i)</?(?:p|div|li|t[dh]|h\d|d[td]|title|pre)\b", "\ue000\\g<0>", text)
    tree = LexborHTMLParser(text)
    tree.strip_tags(["script", "style", "template"])
    title = tree.css_first("title")
    blocks = (" ".join(b.split()) for b in (tree.root.text() if tree.root else "").split("\ue000"))
    name = title.text().strip("\ue000 \n") if title else ""
    return Document("\n\n".join(filter(None, blocks)), name, "html")
