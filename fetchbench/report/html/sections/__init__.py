"""The sections of the report, in order. To add one, write its view and template, and list it."""

from collections.abc import Callable
from typing import NamedTuple

from fetchbench.report.contents import Report
from fetchbench.report.html.sections import boards


class Section(NamedTuple):
    id: str  # its anchor, and its template: templates/<id>.html
    label: str  # in the table of contents
    title: str
    view: Callable[[Report], object]  # `view` in the template. If it is empty, there is no section


SECTIONS = (Section("boards", "Boards", "The boards", boards.view),)
