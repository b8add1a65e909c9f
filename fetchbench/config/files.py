"""Read the user's files as text, and write them without losing work."""

import codecs
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from fetchbench.errors import InputError
from fetchbench.wording import display_path

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_LOCK_SECONDS = 60


class SavedText(Struct, frozen=True):
    """A file's text, with line feeds for line ends, and how to save it again as it was."""

    text: str = ""
    encoding: str = "utf-8"
    newline: str = "\n"
    big_endian_mark: bool = False  # Python's "utf-16" reads either byte order, and writes only one

    def encode(self, text: str) -> bytes:
        text = text.replace("\n", self.newline)
        if self.big_endian_mark:
            return f"\ufeff{text}".encode(f"{self.encoding}-be")
        return text.encode(self.encoding)


def usable_path(name: str | os.PathLike[str], wanted: str) -> Path:
    """Refuse what no file could be called, such as a page's text given in place of its path."""
    path = Path(os.fsdecode(name))
    try:
        # These are for the code that uses the path, which knows the remedy.
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            path.lstat()
    except (OSError, ValueError) as error:
        shown, cause = str(path)[:100], getattr(error, "strerror", error)
        raise InputError(f"{shown!r} cannot name a file ({cause}). Give {wanted}.") from None
    return path


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        cause = "there is no such file. Check the path."
    except OSError as error:
        cause = f"cannot be read ({error.strerror}). Check that it is a file that you may read."
    raise InputError(f"{display_path(path)}: {cause}")


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends."""
    return read_saved(path).text


def read_saved(path: Path) -> SavedText:
    import chardet

    data = read_bytes(path)
    found = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False
    )
    encoding = found["encoding"] or ""
    if encoding == "cp1252" and data.isascii():
        encoding = "utf-8"  # ASCII is both, and an edit may add any letter
    try:
        text = data.decode(encoding)
    except (LookupError, UnicodeDecodeError):
        raise InputError(
            f"{display_path(path)}: this is not text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8."
        ) from None
    first_end = re.search(r"\r\n|\r|\n", text)
    text = text.lstrip("\ufeff").rstrip("\x1a")  # a second mark; DOS's end-of-file character
    return SavedText(
        text.replace("\r\n", "\n").replace("\r", "\n"),
        encoding,
        first_end[0] if first_end else "\n",
        data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)),
    )


def check_output(path: Path, root: Path, *, is_key: bool = False) -> None:
    """Refuse an `-o` that leads to a key, a page set, the settings or `.env`, by any link or path.

    With `is_key`, questions are being added, so a key is allowed. No other output is TOML.
    """
    guarded = [".env", "bench.toml", "pages/*.toml", *(() if is_key else ("*.toml", "keys/*.toml"))]
    target = Path(os.path.realpath(path))
    is_named = any(Path(str(target).lower()).match(pattern) for pattern in guarded)
    if is_key and target.parent.name == "keys":  # where even bench.toml is a fair name
        is_named = False
    if is_named or any(_is_same_file(target, own) for each in guarded for own in root.glob(each)):
        kinds = "a page set" if is_key else "a key, a page set"
        raise InputError(
            f"{display_path(path)} is the place for {kinds}, settings or API keys, so nothing was "
            "written. Name another file with -o."
        )


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other commands from editing any file in the folder of `path`."""
    from filelock import SoftFileLock, Timeout  # unlike FileLock, it leaves no file behind

    marker = Path(os.path.realpath(path)).with_name(".fetchbench.lock")
    lock = SoftFileLock(marker, timeout=_LOCK_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{display_path(path)}: another command has been editing it for {_LOCK_SECONDS} "
            f"seconds. Try again, or delete {display_path(marker)} if none is running."
        ) from None
    except OSError as error:
        raise _unwritable(path, error) from None
    try:
        yield
    finally:
        lock.release()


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
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{display_path(path)}: cannot be written ({error.strerror}), and was left as it was. "
        "Check its permissions and the free space."
    )
