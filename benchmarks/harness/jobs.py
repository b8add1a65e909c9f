"""One job in a fresh folder, and what a command costs there."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import mock_api


@dataclass
class Cost:
    cpu: float  # seconds, of the process and its children
    wall: float
    peak_mb: float  # of the process and its children together


@dataclass
class Job:
    folder: Path
    base: str
    questions: int
    providers: int
    delay_ms: int
    in_flight: int
    to_a_source: int = 1  # questions
    read_pages: bool = False

    @property
    def items(self):
        return [mock_api.question(n) for n in range(self.questions)]

    @property
    def urls(self):
        names = (f"p{n}" for n in range(self.providers))
        return {name: f"{self.base}/search?p={name}&delay={self.delay_ms}" for name in names}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    @property
    def environment(self):
        """Nothing of the user's, and nothing that lets a tool call home."""
        off = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "REDTEAM_REMOTE_GENERATION")
        base = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LANG": "C.UTF-8"}
        return base | {f"PROMPTFOO_DISABLE_{name}": "1" for name in off}

    def measure(self, command, *, exits=(0,)):
        with (self.folder / "console.txt").open("w") as console:
            began, peak = time.perf_counter(), 0.0
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
            )
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                peak = max(peak, _resident_mb(process.pid))
                time.sleep(0.005 if time.perf_counter() - began < 1 else 0.05)
        process.returncode, usage = os.waitstatus_to_exitcode(ended[1]), ended[2]
        if process.returncode not in exits:
            raise SystemExit(f"{command} failed:\n{(self.folder / 'console.txt').read_text()}")
        return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, peak)


def _resident_mb(pid):
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (OSError, IndexError):
        return 0.0
    return own / 2**20 + sum(map(_resident_mb, children))
