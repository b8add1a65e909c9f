"""Opens a stored run, and adds its records up."""

import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from fetchbench.errors import RunError
from fetchbench.model import Question
from fetchbench.store.blobs import BlobFolder
from fetchbench.store.calls import Calls
from fetchbench.store.failures import RESTORE, damaged
from fetchbench.store.journal import Journal
from fetchbench.store.records import (
    HALTING,
    AnyRecord,
    Call,
    Check,
    Finish,
    Halt,
    Manifest,
    Outage,
    Page,
    Resumption,
)
from fetchbench.store.spooling import SpooledDict
from fetchbench.urls import same_page, without_fragment
from fetchbench.version import FORMAT_VERSION, __version__

MANIFEST, RECORDS, BLOBS = "run.json", "records.jsonl", "blobs"
GIT_ATTRIBUTES = ".gitattributes"


def keep_line_ends(folder: Path) -> None:
    """Hashes cover every byte, so git must change none."""
    (folder / GIT_ATTRIBUTES).write_bytes(b"* -text\n")


def manifest_bytes(folder: Path) -> bytes:
    """As they were sealed, whatever git has done to the line ends."""
    return (folder / MANIFEST).read_bytes().replace(b"\r\n", b"\n")


class _Stamp(msgspec.Struct):
    """The one field that every format has, read before the rest."""

    format: int


class Run:
    """Opening checks the hash of every record; a blob's is checked when it is read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            frozen = manifest_bytes(folder)
            self.manifest = _decode_manifest(frozen, folder)
            self.blobs = BlobFolder(folder / BLOBS, compress=self.manifest.format > 1)
            self.id = self.manifest.id
            self.providers = self.manifest.settings.providers
            self.corrected_key: tuple[Question, ...] | None = None  # graded in the key's place
            self.withheld: bytes | None = None  # in a public edition, its private questions' scores
            self.commitments: list[str] = []  # and their hashes
            self.checks: list[Check] = []  # a second one if the run was resumed after a day
            self.halts: dict[str, Halt] = {}
            self.checks_before: dict[str, int] = {}  # how many preceded a provider's last call
            self.outages: list[Outage] = []
            self.finishes: list[Finish] = []
            self.finished = False  # whether its last record says that recording ended
            self.journal = Journal(folder / RECORDS, frozen, self.blobs)
            self.pages = SpooledDict[str, Page](self.journal)  # sources and result pages, by URL
            self.calls = Calls(self.journal)
            for record in self.journal.read():
                self.apply(record)
        except OSError as error:
            raise RunError(
                f"The run in {folder} cannot be read: {error.filename}: {error.strerror}. {RESTORE}"
            ) from None

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def apply(self, record: AnyRecord) -> None:
        self.finished = isinstance(record, Finish)
        match record:
            case Call():
                self._add_call(record)
            case Page():
                self._add_page(record)
            case Check():
                self._add_check(record)
            case Halt():
                self.halts[record.provider] = record
                self.calls.discount(record)
            case Outage():
                self.outages.append(record)
            case Resumption():
                self._resume(record)
            case Finish():
                self.finishes.append(record)

    @property
    def unreached_sources(self) -> list[str]:
        return [page.url for c in self.checks[-1:] for page in c.sources if page.is_unreached]

    def is_same_page(self, result: str, source: str) -> bool:
        """Whether the URLs name one page, or either was seen to redirect to the other."""
        names, leads_to = [source], [result]
        # Many pages lead to one login or error page, which is none of them.
        page = self.pages.get(without_fragment(source))
        if page and page.was_redirected and not (page.summary.problem or page.summary.wall):
            names.append(page.summary.final_url)
        page = self.pages.get(without_fragment(result))
        if page and page.was_redirected:
            hops = (page.summary.final_url, *(hop.url for hop in page.exchanges[1:]))
            leads_to.extend(filter(None, hops))
        return any(same_page(name, url) for name in names for url in leads_to)

    def _add_call(self, call: Call) -> None:
        counts = bool(self.checks) and call.outcome not in HALTING and not call.control
        self.calls.add(call, counts=counts)
        if counts:
            self.checks_before[call.provider] = len(self.checks)

    def _add_page(self, page: Page) -> None:
        """The first reading stands, unless its trouble may have passed."""
        if not (first := self.pages.get(page.url)) or first.may_pass:
            self.pages[page.url] = page

    def _add_check(self, check: Check) -> None:
        self.checks.append(
            self.checks.pop().amended(check) if check.amends and self.checks else check
        )
        for page in check.sources:
            self._add_page(page)

    def _resume(self, record: Resumption) -> None:
        self.providers = record.providers
        self.halts = {n: h for n, h in self.halts.items() if record.only and n not in record.only}
        if added := [name for name in record.added if name in record.providers]:
            frozen = self.manifest
            settings = replace(
                frozen.settings, providers=record.providers | frozen.settings.providers
            )
            selected = tuple(dict.fromkeys([*frozen.selected, *added]))
            self.manifest = replace(frozen, selected=selected, settings=settings)


def _decode_manifest(frozen: bytes, folder: Path) -> Manifest:
    try:
        if (version := msgspec.json.decode(frozen, type=_Stamp).format) > FORMAT_VERSION:
            raise RunError(
                f"The run in {folder} has format {version}, which is newer than fetchbench "
                f"{__version__} reads (up to {FORMAT_VERSION}). Upgrade fetchbench."
            )
        manifest = msgspec.json.decode(frozen, type=Manifest)
        if not re.fullmatch(r"[\w-]+", manifest.id):
            raise ValueError("its id is not one")
        if not set(manifest.selected) <= set(manifest.settings.providers):
            raise ValueError("a provider's settings are missing")
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise damaged(folder, f"{MANIFEST} is not valid ({error})") from None
    return manifest
