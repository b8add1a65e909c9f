"""A stand-in fetch API, with the habits that the blocked board exists to show.

It passes for a browser but runs no scripts, keeps only the start of a long page, and reports
success whatever the site sent it.
"""

import threading
from typing import Any

from fetchbench.practice.site import respond
from fetchbench.text.extract import extract

_HEADERS = {"user-agent": "Mozilla/5.0 Chrome/140.0"}
_MOST_CHARACTERS = 20_000
_PARSING = threading.Lock()  # the PDF library is not thread-safe


def fetch(request: Any) -> Any:
    page = respond(str(request["url"]).removeprefix("https://").partition("#")[0], _HEADERS)
    with _PARSING:
        text = extract(page.body, page.headers["content-type"]).text
    return {"success": True, "content": text[:_MOST_CHARACTERS]}
