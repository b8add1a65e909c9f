"""Finding each question's row in a log. The row is copied into the run, as a reply would be."""

import asyncio
import unicodedata

from fetchbench.config.files import read_text
from fetchbench.errors import InputError
from fetchbench.providers.call import NotReady, Provider, Services, Task, Wire
from fetchbench.providers.recorded.read import LACKS, REMARK
from fetchbench.providers.recorded.rows import LogRow, parse_log
from fetchbench.providers.recorded.spec import RecordedSpec
from fetchbench.providers.spec import MOST_NAMED
from fetchbench.store.blobs import Blob
from fetchbench.store.records import IMPORTED, Exchange
from fetchbench.urls import comparable
from fetchbench.wording import listed


class RecordedProvider(Provider[RecordedSpec]):
    def __init__(self, spec: RecordedSpec, services: Services) -> None:
        super().__init__(spec, services)
        self._plain = comparable if spec.kind == "fetch" else _plain_query
        self._by_id: dict[str, LogRow] = {}
        self._by_asked: dict[str, LogRow] = {}

    async def start(self) -> None:
        rows, key = await asyncio.to_thread(self._rows), self._asked_by_id()
        known, duplicates = set(key.values()), []
        for row in rows:
            asked = self._plain(row.asked)
            # A log's own ids may be the key's by chance, so its wording is believed first.
            if row.id in key and asked not in known:
                asked = key[row.id]
            first = self._by_asked.setdefault(asked, row)
            if first.id != row.id and key.get(first.id) == key.get(row.id) == asked:
                first = self._by_id.setdefault(row.id, row)  # two questions that are asked alike
            if first is not row and asked in known:
                duplicates.append(row.place)
        if known and known.isdisjoint(self._by_asked):
            what = "URL" if self.spec.kind == "fetch" else "wording"
            raise NotReady(
                f"no row of {self.spec.recorded} has the id or the {what} of a question in the "
                "key. Check that they belong together"
            )
        held = {name for row in rows for name in row.holds}
        self._headers = {LACKS: " ".join(sorted({"text", "url"} - held)) if held else ""}
        if duplicates:
            self._headers[REMARK] = (
                "its log has duplicate rows, and only the first for a question counts "
                f"(passed over: {listed(duplicates, MOST_NAMED)})"
            )

    async def call(self, task: Task, wire: Wire) -> None:
        row = self._by_id.get(task.id) or self._by_asked.get(self._plain(task.url or task.query))
        if row is None:
            wire.exchanges.append(Exchange(via="file", url=self.spec.recorded, step=IMPORTED))
            return
        where = f"{self.spec.recorded}, {row.place}"
        if len(row.body) > wire.max_bytes:
            raise NotReady(f'the row at {where} is too large. Raise "max_reply_mb" under [run]')
        wire.exchanges.append(
            Exchange(
                via="file",
                url=where,
                headers=self._headers,
                body=Blob(row.body),
                latency_ms=row.latency_ms or 0.0,
                step=IMPORTED,
            )
        )

    def _rows(self) -> list[LogRow]:
        """A log that we cannot read is no fault of its provider's, so it never scores zero."""
        try:
            return parse_log(read_text(self.path_of(self.spec.recorded)), self.spec)
        except InputError as error:
            raise NotReady(". ".join(error.problems).rstrip(".")) from None

    def _asked_by_id(self) -> dict[str, str]:
        questions, pages = self.workspace.questions, self.workspace.pages
        if self.spec.kind == "fetch":
            asked = {page.id: page.url for page in pages}
            asked |= {question.id: question.source[0] for question in questions if question.source}
        else:
            asked = {question.id: question.question for question in questions}
        return {id: self._plain(text) for id, text in asked.items()}


def _plain_query(query: str) -> str:
    """Case, spacing, curly quotes and a closing question mark do not make it another question."""
    straight = query.translate(str.maketrans("‘’“”", "''\"\""))
    return " ".join(unicodedata.normalize("NFKC", straight).casefold().split()).rstrip("? ")
