"""Moved."""

from fetchbench.report.terminal.screen import print_table as print_table
