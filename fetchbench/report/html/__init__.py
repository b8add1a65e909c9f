"""The HTML report: one file that needs no network and no scripts.

It has a view for each board, and views of the questions, the key and the method. Templates escape
all that they are given. The content security policy forbids `style` attributes, so charts are SVG
with coordinates in percent.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.resources import files
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from fetchbench.report import addresses, lanes, numbers, outside, sentences, summary
from fetchbench.report.contents import Report
from fetchbench.report.escaping import inert
from fetchbench.report.html import evidence, leaderboard, questions
from fetchbench.report.html.requests import sent_requests
from fetchbench.report.key import key_view
from fetchbench.version import __version__
from fetchbench.wording import counted

_PLAIN_WEB_URL = re.compile(r"https?://[^/\s]\S*", re.IGNORECASE)
_PHRASES = {"": Markup("{}"), "name": Markup("<b>{}</b>"), "code": Markup("<code>{}</code>")}


def html_report(report: Report) -> Iterator[str]:
    """In pieces, so that a large report is never whole in memory."""
    card, manifest = report.card, report.card.run.manifest
    summaries = summary.summaries(card, report.whole)
    opening = summary.opening(summaries)
    style, script = _static(".css"), _static(".js")
    page = _environment().get_template("page.html")
    pieces = page.stream(
        report=report,
        card=card,
        manifest=manifest,
        practice=sentences.PRACTICE_NOTICE if manifest.practice else None,
        opening=opening,
        views=[leaderboard.board_view(report, each, opens=each is opening) for each in summaries],
        grids=questions.grids(report),
        key=key_view(card, report.whole),
        requests=sent_requests(report),
        topics=outside.outside_topics(report.whole, report.outside),
        shown=sentences.samples_shown(card),
        drafted=sentences.drafted_note(report.whole),
        cost=sentences.cost_summary(card.rows, advise=not report.public),
        next_id=count(1).__next__,
        style=style,
        script=script,
        policy=(
            f"default-src 'none'; img-src data:; style-src {_hash(style)}; "
            f"script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
        ),
    )
    pieces.enable_buffering(1000)
    return map(inert, pieces)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(anchor=addresses.anchor, part=addresses.part)
    environment.filters.update(count=numbers.count, percent=numbers.percent, counted=counted)
    environment.filters.update(
        at=_coordinate, link=_link, prose=_prose, marked=evidence.marked, credit=outside.credit
    )
    environment.globals.update(
        version=__version__, caution=outside.CAUTION, rule_in_words=lanes.rule_in_words
    )
    return environment


def _coordinate(share: float) -> str:
    return f"{share * 100:.4g}%"


def _link(url: str) -> Markup:
    """Nothing but a web address may become a link."""
    text = escape(url)
    return Markup(f'<a href="{text}">{text}</a>') if _PLAIN_WEB_URL.fullmatch(url) else text


def _prose(sentence: str) -> Markup:
    return Markup().join(_PHRASES[kind].format(text) for text, kind in sentences.phrases(sentence))


def _static(suffix: str) -> str:
    found = sorted(files(__name__).joinpath("static").iterdir(), key=lambda file: file.name)
    return "".join(file.read_text(encoding="utf-8") for file in found if file.name.endswith(suffix))


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
