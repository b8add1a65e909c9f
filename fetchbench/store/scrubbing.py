"""Taking secrets out of a run of format 1, whose release let some kinds through."""

import shutil
from pathlib import Path

from msgspec.structs import replace

from fetchbench.config.secrets import Secrets
from fetchbench.config.variables import variables_in
from fetchbench.providers.routes import AnySpec
from fetchbench.store.copying import edited_copy, records_of, stored_manifest
from fetchbench.store.records import AnyRecord, Call, Halt, Resumption
from fetchbench.store.redaction import redacted, redacted_text
from fetchbench.store.reviews import REVIEWS
from fetchbench.store.run import Run
from fetchbench.urls import login_of


def scrubbed(run: Run, root: Path) -> Run:
    """A copy without them, or the run itself if it has none. `root` may hold a `.env`."""
    if run.manifest.format > 1 or run.withheld is not None:
        return run
    manifest, secrets = stored_manifest(run), Secrets.of_workspace(root)
    settings = replace(manifest.settings, providers=_hidden(manifest.settings.providers, secrets))
    urls = [*settings.mirrors, *settings.mirrors.values(), *(page.url for page in manifest.pages)]
    urls += [url for question in manifest.questions for url in (*question.source, *question.also)]
    logins = {login_of(url) for url in urls if secrets.take_login(url) != url}
    has_literals = settings != manifest.settings or _hidden(run.providers, secrets) != run.providers
    if not (logins or has_literals or _printed_a_secret(run, secrets)):
        return run

    def edit(json: bytes) -> bytes:
        for login in logins:
            json = json.replace(f"://{login}@".encode(), b"://")
        return secrets.redact_reply(json)

    records = (_scrubbed_record(record, secrets) for record in records_of(run))
    copy = edited_copy(replace(manifest, settings=settings), records, edit)
    copy.corrected_key = run.corrected_key
    if (run.folder / REVIEWS).exists():
        shutil.copy(run.folder / REVIEWS, copy.folder)
    return copy


def _hidden(specs: dict[str, AnySpec], secrets: Secrets) -> dict[str, AnySpec]:
    """With variables for their literal credentials, which `secrets` then redacts."""
    hidden = {}
    for name, spec in specs.items():
        before = {key: getattr(spec, key) for key in spec.SENT}
        after = {
            key: secrets.hide_literals(value, f"{name}_{key}") for key, value in before.items()
        }
        secrets.expand([f"${{{new}}}" for new in {*variables_in(after)} - {*variables_in(before)}])
        hidden[name] = replace(spec, **after)
    return hidden


def _printed_a_secret(run: Run, secrets: Secrets) -> bool:
    exchanges = (e for call in run.calls.made() for e in call.exchanges)
    local = (e for e in exchanges if e.via in ("command", "mcp", "file"))
    outputs = (e.read() + f"{e.detail} {e.headers}".encode() for e in local)
    return any(secrets.redact_output(output) != output for output in outputs)


def _scrubbed_record(record: AnyRecord, secrets: Secrets) -> AnyRecord:
    if isinstance(record, Call):
        record = replace(record, exchanges=tuple(redacted(e, secrets) for e in record.exchanges))
    if isinstance(record, Call | Halt):
        return replace(record, reason=redacted_text(record.reason, secrets.redact_output))
    if isinstance(record, Resumption):
        return replace(record, providers=_hidden(record.providers, secrets))
    return record
