"""A ceiling on memory while a command works on a bundle, which may be a stranger's."""

import contextlib
import os
import sys
from collections.abc import Iterator

_MOST_BYTES = 4 * 2**30


@contextlib.contextmanager
def memory_ceiling() -> Iterator[None]:
    """Only Linux enforces one. Elsewhere the limits on sizes and settings stand alone."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    ceiling = min(_MOST_BYTES, half, *(n for n in before if n != resource.RLIM_INFINITY))
    resource.setrlimit(resource.RLIMIT_DATA, (ceiling, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
