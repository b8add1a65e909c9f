"""The settings of our own page readers, and of search over folders of pages."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from fetchbench.providers.mapping.spec import Fields, MappedSpec
from fetchbench.providers.spec import READS_FILES, Count, Spec


class ReaderSpec(Spec, frozen=True, kw_only=True, tag="reader"):
    CHOSEN_BY: ClassVar = ("reader",)
    CALL: ClassVar = "call:ReaderProvider"
    READ: ClassVar = "read:read_page"
    SENT: ClassVar = ("reader",)
    reads_pages_itself: ClassVar = True

    kind: Literal["fetch"] = "fetch"
    reader: Literal["http", "trafilatura", "browser"]


class IndexSpec(MappedSpec, frozen=True, kw_only=True, tag="index"):
    CHOSEN_BY: ClassVar = ("folders",)
    RISKS: ClassVar = {"folders": READS_FILES}
    CALL: ClassVar = "call:IndexProvider"
    READ: ClassVar = "read:read_results"
    SENT: ClassVar = ("folders", "search_in", "snippet_chars")

    kind: Literal["search"] = "search"
    folders: dict[str, str]  # from the URL prefix of a folder's pages, to its path
    search_in: Literal["all", "titles"] = "all"
    snippet_chars: Count = 600
    results: str | None = "results"
    fields: Fields = Fields(url="url", title="title", text="text")

    def problems(self) -> Iterator[str]:
        if not self.folders or not all(p.startswith(("http://", "https://")) for p in self.folders):
            yield (
                '"folders" must map the URL prefix of each folder\'s pages to its path, as in '
                'folders = { "https://docs.example/" = "saved/docs" }.'
            )
