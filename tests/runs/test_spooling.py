"""A spooled dict must behave as a dict does, wherever its entries are."""

import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fetchbench import RunError
from fetchbench.store.spooling import MOST_HELD, SpooledDict

KEYS = st.sampled_from(["a", "b", "c", "d", "é", "\ud800", "x'); DROP TABLE spool", ""])
STEPS = st.lists(st.tuples(KEYS, st.none() | st.integers(0, 2)), max_size=30)


@settings(derandomize=True, deadline=None)
@given(held=st.integers(0, 4), steps=STEPS)
def test_it_does_what_a_dict_does(held, steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fetchbench.store.spooling.MOST_HELD", held)
        spooled, plain = SpooledDict(), {}
    for key, value in steps:
        if value is None:
            assert spooled.pop(key, "absent") == plain.pop(key, "absent")
        else:
            spooled[key] = plain[key] = value
        assert (spooled.get(key), key in spooled) == (plain.get(key), key in plain)
        assert (list(spooled.items()), len(spooled)) == (list(plain.items()), len(plain))
    assert list(spooled.sorted_keys()) == sorted(plain, key=repr)


def test_entries_may_be_changed_or_deleted_while_it_is_gone_through():
    spooled, size = SpooledDict(), MOST_HELD + 1000
    spooled.update((n, n) for n in range(size))
    for n in spooled:
        if n % 2:
            del spooled[n]
        else:
            spooled[n] = -n
    assert list(spooled.values()) == list(range(0, -size, -2))


def test_a_full_disk_is_explained(monkeypatch):
    small = sqlite3.connect("", isolation_level=None)
    small.execute("PRAGMA max_page_count = 8")
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **__: small)
    with pytest.raises(RunError, match=r"disk is full.*set TMPDIR"):
        SpooledDict(times=0)["page"] = bytes(100_000)
