"""Read a page that a person saved: HTML, MHTML, a Safari archive, PDF, Markdown or plain text."""

import contextlib
import email
import email.policy
import plistlib
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

from msgspec import Struct

from fetchbench.errors import InputError
from fetchbench.text import decode
from fetchbench.wording import display_path

REMEDY = "Save the page again as a single file (MHTML), HTML, PDF or plain text."

_MHTML = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:(?:[\w-]+:|[ \t]).*\n){0,30}?content-type:\s*multipart/related", re.I
)
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(\S+) -->")
_MEDIA_TYPES = {".html": "text/html", ".htm": "text/html", ".md": "text/markdown"}


class SavedPage(Struct, frozen=True):
    body: bytes
    content_type: str
    saved_at: datetime
    url: str = ""  # where the file says that it came from


def read_saved_page(path: Path, max_bytes: int) -> SavedPage:
    """The content says what the file is. Its name matters only for a fragment of HTML."""
    name = display_path(path)
    try:
        with path.open("rb") as file:
            body = file.read(max_bytes + 1)
        saved_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}). {REMEDY}") from None
    if len(body) > max_bytes:
        raise InputError(f"{name}: larger than {max_bytes:,} bytes, the limit for a page. {REMEDY}")
    if body.startswith((b"{\\rtf", b"PK\x03\x04")):
        raise InputError(f"{name}: a word processor's file or an archive, not a page. {REMEDY}")
    try:
        if _MHTML.match(body[:8192]):
            return _from_mhtml(body, saved_at)
        if body.startswith(b"bplist00"):
            return _from_webarchive(body, saved_at)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{name}: a damaged web archive. {REMEDY}") from None
    origin = _SAVED_FROM.search(body, 0, 2048)
    url = origin[1].decode("ascii", "replace") if origin else ""
    return SavedPage(body, _MEDIA_TYPES.get(path.suffix.lower(), ""), saved_at, url)


def _from_mhtml(body: bytes, saved_at: datetime) -> SavedPage:
    message = email.message_from_bytes(
        body.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.compat32
    )
    documents = [  # the page, and then its frames
        decode(content, str(part["content-type"]))
        for part in message.walk()
        if part.get_content_type() == "text/html"
        and isinstance(content := part.get_payload(decode=True), bytes)
    ]
    with contextlib.suppress(ValueError):  # unlike the file's own time, this survives a copy
        saved_at = parsedate_to_datetime(str(message["date"])).astimezone(UTC)
    # Chrome has its own word for a shadow root here.
    markup = "".join(documents).replace(" shadowmode=", " shadowrootmode=")
    return _as_html(markup, saved_at, str(message["snapshot-content-location"] or ""))


def _from_webarchive(body: bytes, saved_at: datetime) -> SavedPage:
    page = plistlib.loads(body)["WebMainResource"]
    charset = page.get("WebResourceTextEncodingName", "utf-8")
    markup = decode(page["WebResourceData"], f"text/html; charset={charset}")
    return _as_html(markup, saved_at, str(page.get("WebResourceURL", "")))


def _as_html(markup: str, saved_at: datetime, url: str) -> SavedPage:
    return SavedPage(markup.encode("utf-8", "replace"), "text/html; charset=utf-8", saved_at, url)
