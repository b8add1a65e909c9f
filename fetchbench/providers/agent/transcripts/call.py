"""Getting a lane's transcripts: by starting an agent's own program, or from saved files."""

import asyncio
import json
import re
import tempfile
from pathlib import Path
from typing import Any

from fetchbench.providers.agent.spec import CommandLaneSpec, ImportedLaneSpec
from fetchbench.providers.agent.transcripts import as_utf8, read_transcript
from fetchbench.providers.call import NotReady, Provider, Services, Task, Wire, fill_text
from fetchbench.providers.command.process import environment, find_program, run_process
from fetchbench.store.blobs import Blob
from fetchbench.store.records import IMPORTED, Exchange

_NOT_IN_A_NAME = re.compile(r'[/\\:*?"<>|\0]|^\.\.?$')


class CommandLane(Provider[Any]):
    """The program is started afresh for each rollout."""

    def __init__(self, spec: CommandLaneSpec, services: Services) -> None:
        self._spec, self._root, self._env = spec, services.workspace.root, environment(spec.env)
        self._program = ""

    async def start(self) -> None:
        self._program = find_program(self._spec.argv[0], self._root, self._env)
        _refuse_temporary_folder_in(self._root)

    async def call(self, task: Task, wire: Wire) -> None:
        spec = self._spec
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
            working, servers = self._furnish(Path(private))
            values = {"model": spec.model or "", "mcp_config": str(servers)}
            exchange = await run_process(
                [self._program, *(fill_text(word, values) for word in spec.argv[1:])],
                cwd=working,
                env=self._env,
                stdin=f"{spec.instructions}\n\n{task.query}\n".encode(),
                deadline=wire.deadline,
                max_bytes=wire.max_bytes,
            )
            wire.exchanges.append(exchange)

    def _furnish(self, private: Path) -> tuple[Path, Path]:
        """The servers go in a file for this user alone: an argument would show keys to `ps`."""
        working, servers = private / "work", private / "mcp.json"
        working.mkdir()
        servers.write_text(json.dumps({"mcpServers": self._spec.mcp_servers}), encoding="utf-8")
        return working, servers


def _refuse_temporary_folder_in(root: Path) -> None:
    if Path(tempfile.gettempdir()).resolve().is_relative_to(root.resolve()):
        raise NotReady(
            "the temporary folder lies inside the workspace, where the agent could come upon the "
            "key. Set TMPDIR to a folder outside it"
        )


class ImportedLane(Provider[Any]):
    """Each file is copied into the run, as a reply would be."""

    def __init__(self, spec: ImportedLaneSpec, services: Services) -> None:
        self._pattern, self._root = spec.transcripts, services.workspace.root

    async def call(self, task: Task, wire: Wire) -> None:
        values = {"id": _NOT_IN_A_NAME.sub("_", task.id), "rollout": str(task.rollout + 1)}
        name = fill_text(self._pattern, values)
        wire.exchanges.append(await asyncio.to_thread(self._read, name, wire.max_bytes))

    def _read(self, name: str, max_bytes: int) -> Exchange:
        """A file that we cannot read is no fault of the agent's, so it never scores zero."""
        try:
            with (self._root / Path(name).expanduser()).open("rb") as file:
                data = file.read(max_bytes + 1)
        except OSError as error:
            raise NotReady(
                f"the transcript {name} cannot be read ({error.strerror}). Put it there, or "
                'leave its question out with "classes" or "skip"'
            ) from None
        if len(data) > max_bytes:
            raise NotReady(f'the transcript {name} is too large. Raise "max_reply_mb" under [run]')
        transcript = read_transcript(data := as_utf8(data))
        took = transcript.duration_ms if transcript else None
        return Exchange(
            via="file", url=name, body=Blob(data), latency_ms=took or 0.0, step=IMPORTED
        )
