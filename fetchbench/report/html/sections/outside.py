"""What others have published, beside this run."""

from fetchbench.report.contents import Report
from fetchbench.report.outside import Topic, outside_topics


def view(report: Report) -> list[Topic]:
    return outside_topics(report.whole, report.outside)
