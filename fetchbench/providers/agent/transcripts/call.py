"""Getting a lane's transcripts: by starting an agent's own program, or from saved files."""

import asyncio
import json
import re
import tempfile
from pathlib import Path

from fetchbench.providers.agent.spec import CommandLaneSpec, ImportedLaneSpec
from fetchbench.providers.agent.transcripts import as_utf8, read_transcript
from fetchbench.providers.call import NotReady, Provider, Task, Wire, fill_text
from fetchbench.providers.command.process import environment, find_program, run_process
from fetchbench.store.blobs import Blob
from fetchbench.store.records import IMPORTED, Exchange

_NOT_IN_A_NAME = re.compile(r'[/\\:*?"<>|\0]|^\.\.?$')


class CommandLane(Provider[CommandLaneSpec]):
    """The program is started afresh for each rollout."""

    async def start(self) -> None:
        self._env = environment(self.spec.env)
        self._program = find_program(self.spec.argv[0], self.workspace.root, self._env)
        _refuse_temporary_folder_in(self.workspace.root)

    async def call(self, task: Task, wire: Wire) -> None:
        spec = self.spec
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
            working, servers = self._set_up(Path(private))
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

    def _set_up(self, private: Path) -> tuple[Path, Path]:
        """An empty folder to work in, and a file of servers: `ps` would show a key in a flag."""
        working, servers = private / "work", private / "mcp.json"
        working.mkdir()
        servers.write_text(json.dumps({"mcpServers": self.spec.mcp_servers}), encoding="utf-8")
        return working, servers


def _refuse_temporary_folder_in(root: Path) -> None:
    if Path(tempfile.gettempdir()).resolve().is_relative_to(root.resolve()):
        raise NotReady(
            "the temporary folder lies inside the workspace, where the agent could come upon the "
            "key. Set TMPDIR to a folder outside it"
        )


class ImportedLane(Provider[ImportedLaneSpec]):
    """Each file is copied into the run, as a reply would be."""

    async def call(self, task: Task, wire: Wire) -> None:
        values = {"id": _NOT_IN_A_NAME.sub("_", task.id), "rollout": str(task.rollout + 1)}
        name = fill_text(self.spec.transcripts, values)
        wire.exchanges.append(await asyncio.to_thread(self._read, name, wire.max_bytes))

    def _read(self, name: str, max_bytes: int) -> Exchange:
        """A file that we cannot read is no fault of the agent's, so it never scores zero."""
        try:
            with self.path_of(name).open("rb") as file:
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
