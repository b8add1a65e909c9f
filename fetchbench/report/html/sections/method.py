"""How the numbers were made, and how to make them again."""

from typing import NamedTuple

from fetchbench.report.contents import Report
from fetchbench.version import __version__


class Method(NamedTuple):
    graded_by: str
    tools: dict[str, str]
    baseline: str | None
    mirror_count: int
    mirrors: dict[str, str]


def view(report: Report) -> Method:
    manifest = report.card.run.manifest
    mirrors = manifest.settings.mirrors
    return Method(
        graded_by=f"fetchbench {__version__}",
        tools=manifest.tools,
        baseline=manifest.settings.run.baseline,
        mirror_count=len(mirrors),
        mirrors={} if report.public else mirrors,
    )
