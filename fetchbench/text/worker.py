"""Parse documents in a process of their own, since a parser can hang, crash or fill memory.

It reads jobs on stdin and answers on stdout, each as a length and then MessagePack.
"""

import contextlib
import os
import sys
import time
from typing import Literal

import msgspec
from msgspec import Struct

from fetchbench.model import Document, Wall
from fetchbench.text.extraction import decode, extract
from fetchbench.text.walls import recognise_wall

LENGTH_BYTES = 8
_MOST_MEMORY = 4 * 2**30


class Job(Struct, frozen=True):
    """`page` also looks for a wall. `main_content` keeps only what trafilatura keeps."""

    task: Literal["text", "page", "main_content"]
    body: bytes
    content_type: str | None = None
    url: str = ""
    status: int | None = None
    headers: dict[str, str] = {}
    comments: bool = True  # whether readers' comments count as main content


class Parsed(Struct, frozen=True):
    document: Document = Document()
    wall: Wall | None = None
    took_ms: float = 0.0
    failure: str = ""  # set by the pool, when the process had to be given up


def parse(job: Job) -> Parsed:
    if job.task == "main_content":
        return _main_content(job)
    began = time.perf_counter()
    document = extract(job.body, job.content_type, job.url)
    took_ms = (time.perf_counter() - began) * 1000
    return Parsed(document, _wall(job, document) if job.task == "page" else None, took_ms)


def _wall(job: Job, document: Document) -> Wall | None:
    markup = decode(job.body, job.content_type) if document.format == "html" else ""
    return recognise_wall(
        document.text, markup=markup, status=job.status, headers=job.headers, url=job.url
    )


def _main_content(job: Job) -> Parsed:
    import trafilatura

    began = time.perf_counter()
    text = trafilatura.extract(
        job.body, url=job.url or None, output_format="markdown", include_comments=job.comments
    )
    took_ms = (time.perf_counter() - began) * 1000
    return Parsed(Document(text or "", format="markdown"), took_ms=took_ms)


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):  # macOS does not enforce this limit
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
        os.nice(5)  # the process that times calls comes first
    jobs, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # a library's stray print must not reach the pipe
    while length := int.from_bytes(jobs.read(LENGTH_BYTES)):
        answer = msgspec.msgpack.encode(parse(msgspec.msgpack.decode(jobs.read(length), type=Job)))
        answers.write(len(answer).to_bytes(LENGTH_BYTES) + answer)
        answers.flush()


if __name__ == "__main__":
    _serve()
