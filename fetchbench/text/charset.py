"""Bytes to characters: by byte-order mark, header, the page's own word, and then detection."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_IN_HEADER = re.compile(r"""charset\s*=\s*["']?([\w:.-]{1,40})""", re.IGNORECASE)
_IN_PAGE = re.compile(
    rb"""<!--.*?(?:-->|\Z)
    |<(?:meta\s[^<>]{0,500}?charset|\?xml\s[^<>]{0,100}?encoding)\s*+=\s*+["']?([\w:.-]{1,40})""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# Web labels that Python does not know.
_ALIASES = {
    "gb_2312-80": "gbk", "iso-8859-8-i": "iso8859-8", "windows-31j": "cp932",
    "windows-874": "cp874", "windows-949": "cp949", "x-gbk": "gbk", "x-mac-roman": "mac-roman",
    "x-sjis": "cp932", "x-euc-jp": "euc_jp",
}  # fmt: skip
# Browsers read each of these as its superset, and pages rely on it: "latin-1" holds € and “ ”.
_SUPERSETS = {
    "ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "iso8859-11": "cp874",
    "tis-620": "cp874", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932",
    "euc_kr": "cp949", "big5": "big5hkscs",
}  # fmt: skip
# Python also has codecs that are no charset (`rot13`, `unicode_escape`) or are unsafe (`utf-7`).
_WEB_CODECS = ("utf-8", "utf-16", "utf-32", "cp", "iso", "euc", "gb", "big5", "koi8", "mac-")
_DETECTABLE = [
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8_r",
    "iso8859_2", "cp932", "euc_jp", "gb18030", "big5", "cp949",
]  # fmt: skip
_UNWESTERN = re.compile(rb"[\xb1\xb3\xb6\xb9\xbf\xfd\xfe](?<=[a-z].)[a-z]")


def decode(body: bytes, content_type: str | None = None) -> str:
    """Never raises: bytes that mean nothing in the charset become U+FFFD."""
    return body.decode(_charset(body, content_type or ""), "replace")


def _charset(body: bytes, content_type: str) -> str:
    for mark, charset in _MARKS:
        if body.startswith(mark):
            return charset
    if wide := _unmarked_utf16(body[:200]):
        return wide
    header = _IN_HEADER.search(content_type)
    labelled = _codec(header[1]) if header else None
    is_wide = labelled and labelled.startswith(("utf-16", "utf-32"))
    if labelled and is_wide and (b"\0" in body or not _reads_as_utf8(body)):
        return labelled
    if not body.isascii() and _reads_as_utf8(body):
        return "utf-8"  # legacy text is all but never valid UTF-8, so a label that differs is wrong
    if body.isascii() and b"\x1b" not in body:
        return "ascii"
    # By now a label of UTF-8 is known to be wrong, as is a legible page's claim to be UTF-16.
    for claimed in (labelled, _declared(body)):
        if claimed and not claimed.startswith("utf"):
            return claimed
    return _detect(body)


def _unmarked_utf16(head: bytes) -> str | None:
    """Markup in UTF-16 has a zero in every other byte."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 3 and min(even, odd) == 0:
        return "utf-16-be" if even else "utf-16-le"
    return None


def _reads_as_utf8(body: bytes) -> bool:
    """True also of UTF-8 that is cut mid-character, or has a few stray bytes pasted in."""
    try:
        body.decode("utf-8")
    except UnicodeDecodeError:
        text = codecs.getincrementaldecoder("utf-8")("replace").decode(body)
        bad = text.count("\ufffd")
        good = len(text) - len(text.encode("ascii", "ignore")) - bad
        return good > 0 and good >= 2 * bad
    return True


def _declared(body: bytes) -> str | None:
    """The first label outside comments, however far down: real heads outgrow 1,024 bytes."""
    labels = (found[1] for found in _IN_PAGE.finditer(body, 0, 1_000_000) if found[1])
    return next(filter(None, (_codec(label.decode("ascii")) for label in labels)), None)


def _codec(label: str) -> str | None:
    try:
        name = codecs.lookup(_ALIASES.get(label.lower(), label)).name
    except LookupError:
        return None
    name = _SUPERSETS.get(name, name)
    return name if name.startswith(_WEB_CODECS) else None


def _detect(body: bytes) -> str:
    # Western text has an accent here and there, which is too little for detection to go on.
    # Other scripts come in runs of high bytes, and other alphabets put signs inside words: z³oty.
    runs = re.findall(rb"[\x80-\xff]+", body[:1_000_000])
    unlikely = sum(len(run) > 2 for run in runs) + 3 * len(_UNWESTERN.findall(body, 0, 1_000_000))
    if unlikely <= len(runs) / 4:
        return "cp1252"
    from charset_normalizer import from_bytes

    sample = b" ".join(re.findall(rb"[^<>\n\x80-\xff]{0,20}[\x80-\xff][^<>\n]*", body[:200_000]))
    guess = from_bytes(sample, cp_isolation=_DETECTABLE, preemptive_behaviour=False).best()
    return guess.encoding if guess else "cp1252"
