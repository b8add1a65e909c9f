"""Check a key against its sources."""

from collections.abc import Iterable
from typing import Any

from fetchbench.api.arguments import PathName, QuestionFields, as_workspace
from fetchbench.api.blocking import wait_for
from fetchbench.model import as_plain
from fetchbench.record.progress import SILENT, Progress
from fetchbench.record.verify import Verification, verify
from fetchbench.store.outages import other_hosts
from fetchbench.store.records import read_in_browser
from fetchbench.wording import listed
from fetchbench.workspace import Workspace


def verify_workspace(
    workspace: Workspace | PathName = ".", *, questions: Iterable[QuestionFields] | None = None
) -> dict[str, Any]:
    """Re-fetch every source, and check the key against it. Gives what `verify --json` prints."""
    return verification_document(verify_key(as_workspace(workspace, questions)))


async def verify_workspace_async(
    workspace: Workspace | PathName = ".", *, questions: Iterable[QuestionFields] | None = None
) -> dict[str, Any]:
    """As `verify_workspace`."""
    return verification_document(await verify(as_workspace(workspace, questions)))


def verify_key(workspace: Workspace, progress: Progress = SILENT) -> Verification:
    return wait_for(verify(workspace, progress))


def verification_document(verified: Verification) -> dict[str, Any]:
    return {
        "checked_at": f"{verified.checked_at:%Y-%m-%dT%H:%M:%SZ}",
        "questions": as_plain(verified.verdicts),
        "read_in_browser": list(read_in_browser(verified.pages)),
    }


def outage_warning(verified: Verification) -> str | None:
    if not (outage := verified.outage):
        return None
    return f"{listed(outage.hosts, most=3)} could not be reached. {other_hosts(outage)}."
