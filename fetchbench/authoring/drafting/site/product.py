"""Telling which product a site is about, so that every question can name it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from fetchbench.authoring.drafting.site.english import compiled, is_word
from fetchbench.authoring.words import STOP_WORDS
from fetchbench.model import Document
from fetchbench.urls import host_of

_SEPARATOR = re.compile(r" [-–—|·•»:]+ |: ")
_VERSION = re.compile(r" v?(\d+)(\.\d+)?[\w.+-]*$")
_NAME = re.compile(r"[^\W\d][\w.+#-]*(?: (?:[A-Z]|v?\d)[\w.+#-]*){0,4}")
_PAGES_CONSULTED = 100
_SHARE_OF_TITLES = 0.1
_FEW_USES, _MANY_USES = 2, 20
_SHARE_WITH_A_CAPITAL = 0.3  # a product's command is often its name in lower case


def product_of(start: str, documents: Sequence[Document], declared: Sequence[str]) -> str | None:
    """As in "PostgreSQL 15". `declared` are the names that pages give their site in metadata."""
    text = "\n".join(document.text[:20_000] for document in documents[:_PAGES_CONSULTED])
    titles = [document.title for document in documents if document.title]
    parts = Counter(part for title in titles for part in dict.fromkeys(_SEPARATOR.split(title)))
    shared = [part for part, n in parts.most_common(3) if n >= max(2, len(titles) / 3)]
    for title in (*shared, *declared[:1]):
        if name := _without_site_words(title):
            return _with_short_version(name)
    for guess in _guesses(start, titles):
        if noun := _as_proper_noun(guess, text):
            return _with_short_version(noun)
    return None


def without_version(product: str) -> str:
    return _VERSION.sub("", product)


def _guesses(start: str, titles: Sequence[str]) -> Iterator[str]:
    """The start page's title if it is the site's, the host's name, and words common in titles."""
    parts = _SEPARATOR.split(titles[0]) if titles else []
    yield from (name for part in parts if (name := _without_site_words(part)) != part)
    yield from host_of(start).split(".")[-2::-1]
    words = Counter(word for title in titles for word in re.findall(r"[A-Za-z]{3,}", title))
    yield from (word for word, n in words.most_common(5) if n >= len(titles) * _SHARE_OF_TITLES)
    yield from (name for title in titles if (name := _without_site_words(title)) != title)
    yield from reversed(parts)


def _without_site_words(title: str) -> str:
    bare = compiled(r"(?<!\S)<<site_words>>(?:['’]s)?[!.]?(?!\S)|\(.*?\)|[®™]").sub("", title)
    return " ".join(bare.split())


def _as_proper_noun(guess: str, text: str) -> str | None:
    """The name at the start of a guess, spelt as the pages do, if they write it as a name."""
    found = _NAME.match(guess)
    if not found or is_word(found[0], "site_words") or found[0].casefold() in STOP_WORDS:
        return None
    first, space, rest = found[0].partition(" ")
    uses = Counter(re.findall(rf"(?<![\w./@-])(?i:{re.escape(first)})(?![\w/-]|\.\w)", text))
    spelling = next((word for word, _ in uses.most_common() if not word.islower()), None)
    if not spelling:
        return None
    # Any word has a capital where it opens a sentence. A name has one in the middle too.
    capital, lower = (
        len(re.findall(rf"\b[a-z]+ {re.escape(word)}[ ,.](?![A-Z])", text))
        for word in (spelling, first.lower())
    )
    enough = min(lower * _SHARE_WITH_A_CAPITAL, _MANY_USES)
    is_name = capital > enough or (not lower and uses[spelling] > _FEW_USES)
    return f"{spelling}{space}{rest}" if is_name else None


def _with_short_version(name: str) -> str:
    """People say 2.4 and 3.11, but 15 and 18."""
    return _VERSION.sub(lambda v: f" {v[1]}{v[2] or '' if len(v[1]) == 1 else ''}", name)
