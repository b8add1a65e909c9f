"""A stand-in for an agent's program: it notes what it was given, and prints prepared events."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

scene, flags = Path(os.environ["SCENE"]), sys.argv[1:]
seen = {
    "flags": flags,
    "stdin": sys.stdin.read(),
    "folder": str(Path.cwd()),
    "files": [path.name for path in Path().iterdir()],
    "env": dict(os.environ),
}
if "--mcp-config" in flags:
    seen["mcp"] = json.loads(Path(flags[flags.index("--mcp-config") + 1]).read_bytes())
if "HANG" in os.environ:
    seen["child"] = subprocess.Popen(
        [sys.executable, "-S", "-c", "import time; time.sleep(60)"]
    ).pid
(scene / f"seen-{os.getpid()}.json").write_text(json.dumps(seen), encoding="utf-8")
Path("leftover").touch()
sys.stdout.buffer.write((scene / "events.jsonl").read_bytes())
sys.stdout.flush()
if "HANG" in os.environ:
    time.sleep(60)
sys.exit(os.environ.get("COMPLAINT"))
