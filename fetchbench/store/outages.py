"""Says in words what a run recorded of lost connections, suspensions and unread pages."""

from collections.abc import Iterator

from fetchbench.store.records import Outage
from fetchbench.store.run import Run
from fetchbench.wording import counted, listed

_RESUME = "`fetchbench run --resume` reads them again"


def other_hosts(outage: Outage) -> str:
    if outage.reached:
        return f"Other hosts could be reached at the time ({listed(outage.reached, most=3)})"
    if outage.unreached:
        hosts = listed(outage.unreached, most=3)
        return f"No other host could be reached either ({hosts}), so our network was probably down"
    return "The run uses no other host, so it cannot tell whose network was down"


def connection_lost(outage: Outage) -> str:
    return f"the connection was lost on {outage.at:%Y-%m-%d at %H:%M} UTC"


def outage_notes(run: Run, name: str) -> Iterator[tuple[str, str]]:
    """For a provider's rows, even after a resume: an alert, and a note that may name a host."""
    for outage in run.outages:
        if outage.provider == name and name not in run.halts:
            alert = f"{connection_lost(outage)}, and the calls that it stopped were made later"
            yield alert, other_hosts(outage)
    if paused := sum(any(e.paused for e in call.exchanges) for call in run.calls.made(name)):
        yield (
            f"fetchbench was suspended during {counted(paused, 'call')}",
            "calls that a suspension cut off were made again, and those that outlasted it are "
            "left out of latency",
        )


def outage_warnings(run: Run) -> list[str]:
    """For the run as a whole: what resuming would still mend."""
    latest = {outage.provider: outage for outage in run.outages}
    warnings = [
        f"{name} is not measured: {connection_lost(outage)}, and some of its calls were never "
        f"sent. {other_hosts(outage)}. `fetchbench run --resume` makes them."
        for name, outage in latest.items()
        if name in run.halts
    ]
    sources = run.checks[-1].sources if run.checks else ()
    if lost := run.unreached_sources:
        hosts = f" {other_hosts(latest[''])}." if "" in latest else ""
        warnings.append(
            f"{counted(len(lost), 'source')} could not be reached during verification, so the "
            f"questions that cite them were not asked.{hosts} {_RESUME}."
        )
    unread = {page.url for page in run.pages.values() if page.may_pass}
    cited = {page.url for page in sources}
    for urls, what in ((unread & cited - set(lost), "source"), (unread - cited, "result page")):
        if urls:
            warnings.append(
                f"{counted(len(urls), what)} could not be read, for a reason that may pass (a "
                f"rate limit, a server's error or a lost connection). {_RESUME}."
            )
    return warnings
