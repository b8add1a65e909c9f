"""Seeded chance that no platform or version of Python can change."""

from functools import lru_cache
from hashlib import shake_128

DRAWS = 10_000

_SEED = b"fetchbench:0"


@lru_cache(maxsize=8)
def random_integers(count: int, size: int) -> tuple[int, ...]:
    """`count` integers of `size` bytes each."""
    noise = shake_128(_SEED).digest(count * size)
    return tuple(int.from_bytes(noise[at : at + size]) for at in range(0, len(noise), size))
