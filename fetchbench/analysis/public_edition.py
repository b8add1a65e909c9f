"""A run that can be checked without giving away its key, and the audit of one.

It holds the public questions whole. Of each private one it holds numbers, and a hash that commits
to the question and its replies. The salt of those hashes is in the full run alone.
"""

import hashlib
import hmac
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fetchbench.analysis.public_copy import public_copy
from fetchbench.boards import BOARDS
from fetchbench.errors import InputError
from fetchbench.grade.grading import grade
from fetchbench.grade.scorecard import Scorecard
from fetchbench.grade.withheld import Withheld, withhold
from fetchbench.model import as_plain
from fetchbench.store import Run
from fetchbench.store.copying import journal_of
from fetchbench.store.plan import Item
from fetchbench.store.records import Call
from fetchbench.store.signature import graded_fields
from fetchbench.wording import counted, listed


class Audit(Struct, frozen=True, kw_only=True):
    run: str
    matches: bool
    public: int
    private: int
    problems: list[str]


def public_edition(run: Run) -> Run:
    if run.withheld is not None:
        return run
    numbers, commitments, _ = _committed(grade(run))
    edition = public_copy(run)
    edition.withheld, edition.commitments = msgspec.json.encode(numbers), commitments
    return edition


def audit(public: Run, full: Run) -> Audit:
    """Whether `full` is what `public` committed to. Providers added since are left aside."""
    if public.withheld is None or full.withheld is not None:
        raise InputError(
            "Give a public edition (from `export --public`) first, and then the full bundle."
        )
    claimed = grade(public)
    if public.id != full.id:
        problems = [f"the full bundle is run {full.id}, and the edition is of run {public.id}"]
    elif lacking := [n for n in public.manifest.selected if n not in full.manifest.selected]:
        problems = [f"the full bundle lacks {listed(lacking)}. Export it again"]
    else:
        full.manifest = replace(full.manifest, selected=public.manifest.selected)
        problems = list(_differences(claimed, grade(full)))
    return Audit(
        run=public.id,
        matches=not problems,
        public=len(claimed.questions) + len(claimed.pages),
        private=len(public.commitments),
        problems=problems,
    )


def _differences(claimed: Scorecard, real: Scorecard) -> Iterator[str]:
    public, full = claimed.run, real.run
    numbers, commitments, items = _committed(real)
    given = msgspec.json.decode(public.withheld or b"", type=Withheld)
    known = set(public.commitments)
    if strays := [item.id for item, c in zip(items, commitments, strict=True) if c not in known]:
        yield f"these private questions or their replies are not as committed: {listed(strays, 10)}"
    elif lost := len(public.commitments) - len(commitments):
        yield f"the full bundle lacks {counted(lost, 'private question')}"
    elif as_plain(given) != as_plain(numbers):
        yield "the scores that were taken on trust are not those of the full bundle"
    shown, held = (_hashes(card, public=True, salt=b"") for card in (claimed, real))
    if changed := [shown.get(hash) or held[hash] for hash in shown.keys() ^ held.keys()]:
        ids = sorted({item.id for item in changed})
        yield f"these public questions or their replies differ: {listed(ids, 10)}"
    for name in public.providers:
        if public.providers[name] != full.providers.get(name):
            yield f"the settings of {name} differ"
    totals = {(row.board, row.provider): row.scores for row in claimed.rows}
    for row in real.rows:
        if totals.get((row.board, row.provider)) != row.scores:
            yield f"the scores of {row.provider} on the {row.board} board differ"


def _committed(card: Scorecard) -> tuple[Withheld, list[str], list[Item]]:
    """In the order of the hashes, which tells nothing of the order of the key."""
    numbers, items = withhold(card)
    hashes = list(_hashes(card, public=False, salt=_salt(card.run)))
    order = sorted(range(len(items)), key=hashes.__getitem__)
    shuffled = replace(numbers, items=[numbers.items[n] for n in order])
    return shuffled, [hashes[n] for n in order], [items[n] for n in order]


def _salt(run: Run) -> bytes:
    """The first record's seal. It covers the manifest's random salt, and resuming leaves it."""
    journal = journal_of(run)
    next(journal.read(), None)
    return journal.seal.encode()


def _hashes(card: Scorecard, *, public: bool, salt: bytes) -> dict[str, Item]:
    hashes = {}
    for item in (each for each in card.items if each.public == public):
        cells = (
            (row.board, row.provider, row.cells[item.id].marks)
            for row in card.rows
            if item.id in row.cells and isinstance(item, BOARDS[row.board].takes)
        )
        calls = sorted(
            (board, name, [_reply(card.run.calls[m.call]) for m in marks])
            for board, name, marks in cells
        )
        message = msgspec.json.encode([graded_fields(item), calls])
        hashes[hmac.new(salt, message, "sha256").hexdigest()] = item
    return hashes


def _reply(call: Call) -> list[object]:
    return [call.at, *((e.status, hashlib.sha256(e.read()).hexdigest()) for e in call.exchanges)]
