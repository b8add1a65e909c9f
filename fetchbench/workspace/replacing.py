"""Writing all of a file or none of it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fetchbench.errors import InputError
from fetchbench.workspace.files import display_path


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` once it is whole. A link there is not followed."""
    draft = path.with_name(f".{os.urandom(4).hex()}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, data: bytes) -> None:
    """Write all of `data` or none of it, keeping the file's permissions and any link to it."""
    target = path.resolve()
    try:
        with replacing(target) as draft:
            if target.exists():
                target.open("ab").close()  # a rename would get past a read-only file
                shutil.copymode(target, draft.name)
            draft.write(data)
    except OSError as error:
        raise InputError(
            f"{display_path(path)}: cannot be written ({error.strerror}), and was left as it was. "
            "Check its permissions and the free space."
        ) from None
