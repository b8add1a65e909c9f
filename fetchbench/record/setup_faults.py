"""Detects a provider that is misconfigured, or whose lookup or tool provider is.

What followed a wrong lookup or tool was built on it, so reading the stored replies with a mended
mapping cannot save those calls. They have to be made again.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from fetchbench.boards import BOARDS
from fetchbench.providers.failures import HANDFUL, remedy, shared_fault
from fetchbench.providers.read import read_reply
from fetchbench.providers.reply import Reply
from fetchbench.providers.spec import Spec
from fetchbench.store import Run
from fetchbench.store.records import CallKey, Exchange

_ENOUGH_LOOKUPS = 4 * HANDFUL  # a few that find nothing may be names that the provider lacks


def setup_fault(run: Run, name: str, *, early: bool = False) -> str | None:
    """Why its calls are no measure of the provider, with the remedy. `early`: more will come."""
    spec = run.providers[name]
    if fault := shared_fault(name, spec, replies_of(run, run.calls.keys_of(name))):
        return fault
    if spec.lookup_paths and not (early and len([*run.calls.keys_of(name)]) < _ENOUGH_LOOKUPS):
        replies = (reply for _, reply, _ in replies_of(run, run.calls.keys_of(name)))
        return _path_fault(name, spec, replies, spec.lookup_paths)
    for tool, provider in spec.tool_providers.items():
        if fault := _tool_fault(run, name, provider):
            return f"its {tool} provider {provider} is not set up: {fault}"
    return None


def replies_of(
    run: Run, keys: Iterable[CallKey]
) -> Iterator[tuple[Sequence[Exchange], Reply, bool]]:
    """As `shared_fault` takes them: one at a time, as the first usually shows that all is well."""
    for key in keys:
        exchanges = run.calls[key].exchanges
        reply = read_reply(run.providers[key.provider], exchanges, run.providers)
        yield exchanges, reply, BOARDS[key.board].expects_refusals


def _tool_fault(run: Run, lane: str, name: str) -> str | None:
    spec = run.providers[name]

    def uses() -> Iterator[list[Exchange]]:
        for key in run.calls.keys_of(lane):
            steps = groupby(run.calls[key].exchanges, key=lambda exchange: exchange.step)
            yield from (list(exchanges) for step, exchanges in steps if step == spec.kind)

    # A model picks the pages to fetch, so a few of them may well be missing or refuse bots.
    picks_pages = spec.kind == "fetch"
    if not picks_pages or sum(1 for _ in uses()) >= HANDFUL:
        replies = ((each, read_reply(spec, each, {}), picks_pages) for each in uses())
        if fault := shared_fault(name, spec, replies):
            return fault
    return _path_fault(name, spec, (read_reply(spec, e, {}) for e in uses()), spec.needed_paths)


def _path_fault(
    name: str, spec: Spec, replies: Iterable[Reply], needed: Sequence[str]
) -> str | None:
    written, missed = spec.paths(), set[str]()
    unseen = [path for path in needed if path in written]
    for reply in replies:
        missed.update(reply.paths_found)
        if not (unseen := [path for path in unseen if not reply.paths_found.get(path)]):
            break
    if path := next((path for path in unseen if path in missed), None):
        return f'{path} = "{written[path]}" finds nothing in any reply. {remedy(name)}'
    return None
