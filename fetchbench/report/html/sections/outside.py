"""What others have published, beside this run."""

from typing import NamedTuple

from fetchbench.report.contents import Report
from fetchbench.report.outside import CAUTION, Topic, outside_topics


class Outside(NamedTuple):
    caution: str
    topics: list[Topic]


def view(report: Report) -> Outside | None:
    topics = outside_topics(report.whole, report.outside)
    return Outside(CAUTION, topics) if topics else None
