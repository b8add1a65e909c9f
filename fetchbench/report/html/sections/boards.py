"""The boards."""

from fetchbench.report.contents import Report


def view(report: Report) -> object:
    return report.card.boards
