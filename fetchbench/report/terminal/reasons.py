"""Moved."""

from fetchbench.report.sentences import grouped as grouped
