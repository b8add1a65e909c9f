"""Debian's packaged manuals, which stand in for the starter key's live sources."""

import gzip
from pathlib import Path

import pytest

PACKAGES = ("python3.11-doc", "postgresql-doc-15", "apache2-doc", "bash-doc", "debian-policy")

_DOCS = Path("/usr/share/doc")

# A live URL prefix, and the folder that holds the same paths. Read files with `packaged`.
MIRRORED = {
    "https://docs.python.org/3.11/": _DOCS / "python3.11/html",
    "https://www.postgresql.org/docs/15/": _DOCS / "postgresql-doc-15/html",
    "https://httpd.apache.org/docs/2.4/en/": _DOCS / "apache2-doc/manual/en",
    "https://www.gnu.org/software/bash/manual/": _DOCS / "bash",
    "https://www.debian.org/doc/debian-policy/": _DOCS / "debian-policy",
}

# Debian's own bash.pdf is the man page; the manual that GNU serves by that name is bashref.pdf.
_RENAMED = {_DOCS / "bash/bash.pdf": _DOCS / "bash/bashref.pdf"}

needs_debian_docs = pytest.mark.skipif(
    not all(path.exists() for path in (*MIRRORED.values(), *_RENAMED.values())),
    reason=f"needs Debian 12's {', '.join(PACKAGES)}",
)


def packaged(url):
    """The bytes of Debian's copy of a live URL, or None if there is none."""
    for prefix, folder in MIRRORED.items():
        if url.startswith(prefix):
            file = folder / url.removeprefix(prefix)
            file = _RENAMED.get(file, file)
            if file.is_file():
                return file.read_bytes()
            if (zipped := Path(f"{file}.gz")).is_file():
                return gzip.decompress(zipped.read_bytes())
    return None
