"""What each HTML element does to text. The tree walker and the fragment reader share it."""

import re


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Cells and options are blocks too: `<td>10</td><td>25</td>` must never read as 1025.
BLOCKS = _names("""
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li
    listing main menu nav noframes noscript ol optgroup option p pre search section select summary
    table tbody td text textarea tfoot th thead title tr ul xmp
""")
# Code and data, and the reading aids that would break up a word (ruby, a formula's TeX source).
UNSHOWN = _names("annotation annotation-xml iframe noembed rp rt script style template")
STRUCK = _names("del s strike")
PREFORMATTED = _names("listing plaintext pre textarea xmp")
# These draw a box of their own, so they part words but do not end a sentence.
BOXES = _names("button input")
VOID = _names("area base br col embed frame hr img input link meta param source track wbr")
SELF_ENDING = _names("dd dt li option p tbody td tfoot th thead tr")

_DOCUMENT = re.compile(
    r"[\s\ufeff]*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_EXPONENT = re.compile(r"\s*+[-+−–]?[0-9]++(?:[,.–-] ?[0-9]++)*+\s*+")  # or footnotes: 1,2
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def is_html_document(text: str) -> bool:
    """Is this a whole HTML page, rather than prose or Markdown with some tags in it?"""
    return _DOCUMENT.match(text, 0, 8192) is not None


def raised(text: str) -> str:
    """The text of a `sup` element. Digits stay raised, so that 10⁶ is never read as 106."""
    return text.translate(_RAISED) if _EXPONENT.fullmatch(text) else text
