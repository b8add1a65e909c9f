"""The workspace that the demo leaves behind."""

from pathlib import Path

from fetchbench.errors import InputError
from fetchbench.practice.site import hosts
from fetchbench.record.planning import PRACTICE_MARK

_FILES = Path(__file__).parent / "workspace"


def check_free(root: Path) -> None:
    """The demo writes only where it cannot replace a user's own workspace."""
    taken = [
        name for name in ("bench.toml", "keys", "pages", "snapshots") if (root / name).exists()
    ]
    if taken and not (root / PRACTICE_MARK).exists():
        raise InputError(f"{root} already has {taken[0]}. Give the demo a folder of its own.")


def write_workspace(root: Path, web: str, *, browser: bool) -> None:
    """`web` is the URL of the practice server. Only a browser can confirm the page set."""
    names = ["keys/practice.toml", "pages/practice.toml"] if browser else ["keys/practice.toml"]
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if not (root / name).exists():  # a second demo keeps what the user tried out
            (root / name).write_bytes((_FILES / name).read_bytes())
    (root / PRACTICE_MARK).write_text("Runs made here are labelled practice.\n", encoding="utf-8")
    settings = (_FILES / "bench.toml").read_text(encoding="utf-8").replace("http://PRACTICE", web)
    mirrors = "".join(f'"https://{host}/" = "{web}/{host}/"\n' for host in hosts())
    (root / "bench.toml").write_text(f"{settings}\n[mirrors]\n{mirrors}", encoding="utf-8")
