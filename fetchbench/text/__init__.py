"""Turn pages into text: HTML, Markdown, PDF and data formats. Recognise walls."""

from fetchbench.text.extraction import decode, extract, is_prose, may_hold_text
from fetchbench.text.tags import is_html_document

__all__ = ["decode", "extract", "is_html_document", "is_prose", "may_hold_text"]
