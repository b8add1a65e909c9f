"""Did the agent come upon the primary source? Surfaced, fetched and cited are kept apart."""

from collections.abc import Callable, Iterable, Sequence

from fetchbench.boards.marks import Scores
from fetchbench.config.variables import VARIABLE
from fetchbench.providers.agent.trajectory import Trajectory
from fetchbench.urls import comparable, host_of, same_page

KINDS = ("surfaced", "fetched", "cited")


def is_among(url: str, others: Iterable[str]) -> bool:
    return any(_is_same_page(url, other) for other in others)


def source_measures(
    primary: Sequence[str], trajectory: Trajectory, is_source: Callable[[str], bool]
) -> Scores:
    """Each kind, and `site`: whether any of them was at least on the source's host.

    `is_source` knows the other addresses of the `primary` pages.
    """
    if not primary:
        return dict.fromkeys((*KINDS, "site"))
    pages = {"surfaced": trajectory.results, "fetched": trajectory.fetched}
    seen = {kind: [hit.url for hit in hits] for kind, hits in pages.items() if hits is not None}
    seen["cited"] = trajectory.cited_urls
    measures: Scores = dict.fromkeys(KINDS)
    for kind, urls in seen.items():
        measures[kind] = float(any(is_among(url, primary) or is_source(url) for url in urls))
    if not trajectory.shown.citations and not measures["cited"]:
        measures["cited"] = None
    everywhere = [*trajectory.cited_sites, *(url for urls in seen.values() for url in urls)]
    if not (everywhere or trajectory.shown.citations):
        return measures | {"site": None}
    on_site = not set(map(host_of, primary)).isdisjoint(map(host_of, everywhere))
    return measures | {"site": float(on_site or any(measures.values()))}


def _is_same_page(one: str, other: str) -> bool:
    """An origin that the user wrote as a variable is stored as that variable."""
    if VARIABLE.search(one) or VARIABLE.search(other):
        return _past_the_host(one) == _past_the_host(other)
    return same_page(one, other)


def _past_the_host(url: str) -> str:
    return comparable(VARIABLE.sub("host", url)).partition("/")[2]
