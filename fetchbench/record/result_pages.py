"""Reads the pages that search results point to: each URL once, for all providers."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from fetchbench.boards import BOARDS
from fetchbench.match import Haystack
from fetchbench.model import Fact
from fetchbench.net.addresses import host_and_port
from fetchbench.net.pages import PageReader
from fetchbench.providers.read import read_reply
from fetchbench.record.progress import Progress, for_each_url
from fetchbench.store import Run
from fetchbench.store.outages import other_hosts
from fetchbench.store.records import Page
from fetchbench.store.writer import RunWriter

_STAGE = "Reading result pages"
# Nearly every page has scripts. After this many looks that added no text, a site's add none.
_MOST_VAIN_LOOKS = 8


async def read_result_pages(
    writer: RunWriter, reader: PageReader, providers: Collection[str], progress: Progress
) -> None:
    """After the calls, so that this work cannot slow the clock that times them."""
    run = writer.run
    wanted = _wanted(run, providers)
    vain_looks = Counter[str]()
    unreached: list[Page] = []

    async def look_again(page: Page) -> Page:
        """As for a source: scripts or frames may add the facts that a plain read lacks."""
        host = host_and_port(page.summary.final_url)
        if vain_looks[host] >= _MOST_VAIN_LOOKS or not reader.may_hide_text(page):
            return page
        facts, text = wanted[page.url], page.reading().document.text
        if (found := _count(facts, text)) == len(facts):
            return page
        rendered = await reader.look_again(page)
        seen = "" if rendered.summary.problem else rendered.reading().document.text
        vain_looks[host] = 0 if set(seen.split()) - set(text.split()) else vain_looks[host] + 1
        return rendered if _count(facts, seen) > found else page

    async def read(url: str) -> None:
        source = run.pages.get(reader.secrets.restore_origin(url))
        if source and not source.may_pass:  # it is stored again under its redacted URL
            summary = replace(source.summary, url=url)
            page = replace(source, summary=summary)
        else:
            page = await look_again(await reader.read(url))
        if page.is_unreached:
            unreached.append(page)
        else:
            writer.append(page)

    await for_each_url(wanted, read, reader.settings, progress, _STAGE)
    if unreached:
        outage = await reader.outage(page.exchanges[-1].url for page in unreached)
        if outage.unreached and not outage.reached:  # unread, they leave their rows unmeasured
            writer.append(outage)
            progress.note(f"Some result pages could not be reached. {other_hosts(outage)}.")
            return
    for page in unreached:
        writer.append(page)


def _wanted(run: Run, providers: Collection[str]) -> dict[str, tuple[Fact, ...]]:
    """The pages still to read, each with the facts of the questions that led to it."""
    facts = {question.id: question.facts for question in run.manifest.questions}
    wanted: dict[str, tuple[Fact, ...]] = {}
    for key, call in run.calls.items():
        if BOARDS[key.board].ranks_results and key.provider not in run.halts:
            reply = read_reply(run.providers[key.provider], call.exchanges, run.providers)
            for url in filter(None, reply.pages_to_read):
                page = run.pages.get(url)
                if page is None or (page.may_pass and key.provider in providers):
                    known = wanted.setdefault(url, facts[key.id])
                    wanted[url] += tuple(fact for fact in facts[key.id] if fact not in known)
    return wanted


def _count(facts: Sequence[Fact], text: str) -> int:
    haystack = Haystack(text, reduced=True)
    return sum(haystack.find(fact) is not None for fact in facts)
