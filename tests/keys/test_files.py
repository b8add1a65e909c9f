from contextlib import nullcontext
from pathlib import Path

import pytest

from fetchbench import InputError, load_workspace
from fetchbench.config.files import check_output

NOTE = "€12 at the “café”\nand next door"
KEY = f'[[question]]\nid = "a"\nquestion = "Q?"\nfacts = "x"\nnote = """{NOTE}"""\n'


@pytest.fixture
def key(tmp_path):
    (tmp_path / "keys").mkdir()
    return tmp_path / "keys/a.toml"


def read(key):
    return load_workspace(key.parent.parent).questions


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_reads_the_same(key, encoding, newline):
    key.write_bytes(KEY.replace("\n", newline).encode(encoding))
    assert read(key)[0].note == NOTE


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_far_into_a_file_decides(key, encoding):
    key.write_bytes(("# plain\n" * 50_000 + KEY.replace(NOTE, "café")).encode(encoding))
    assert read(key)[0].note == "café"


@pytest.mark.parametrize("data", ["Šťastný".encode("cp1250"), b"\x89PNG\0\0\0\0"])
def test_bytes_that_fit_no_encoding_are_refused(key, data):
    key.write_bytes(data)
    with pytest.raises(InputError, match="as UTF-8"):
        read(key)


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in ("bench.toml", ".env", "keys/a.toml", "pages/p.toml", "elsewhere/key.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "link.csv").symlink_to("keys/a.toml")
    (tmp_path / "folder").symlink_to("pages")
    (tmp_path / "hard.html").hardlink_to(tmp_path / "bench.toml")
    (tmp_path / "keys/linked.toml").symlink_to("../elsewhere/key.txt")
    (tmp_path / "keys/settings.toml.link").symlink_to("../bench.toml")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "as_output", "as_key"),
    [
        ("bench.toml", False, False),
        ("keys/../.env", False, False),
        ("folder/p.toml", False, False),
        ("pages/new.toml", False, False),
        ("hard.html", False, False),
        ("keys/settings.toml.link", False, False),
        ("keys/a.toml", False, True),
        ("keys/NEW.TOML", False, True),
        ("keys/bench.toml", False, True),
        ("link.csv", False, True),
        ("elsewhere/key.txt", False, True),
        ("../another/keys/a.toml", False, True),
        ("keys/a.csv", True, True),
    ],
)
def test_where_output_may_go(root, name, as_output, as_key):
    for is_key, allowed in ((False, as_output), (True, as_key)):
        with nullcontext() if allowed else pytest.raises(InputError, match="another file with -o"):
            check_output(Path(name), root, is_key=is_key)


def test_a_missing_file_and_a_folder(key, tmp_path):
    key.symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="no such file"):
        read(key)
    (tmp_path / "elsewhere").mkdir()
    with pytest.raises(InputError, match="cannot be read"):
        read(key)


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("key = hunter2", "needs double quotes"),
        ("key = “hunter2”", "curly quotes"),
        ('key = "hunter2', "Close the quote"),
        (r'key = "\d hunter2"', "Double each backslash"),
        ('key = "a "hunter2" b"', "quote inside text"),
        ("key: hunter2", 'name = "value"'),
        ('first = "hunter2"', "set twice"),
        ('key = ["hunter2" "b"]', "commas between"),
        ("key = True # hunter2", "lower case"),
        ("<<<<<<< hunter2", "merge conflict"),
    ],
)
def test_a_syntax_error_gives_the_line_and_a_fix_but_no_secret(key, line, fix):
    key.write_text(f"first = 1\n{line}\nlast = 2\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"a\.toml:2: ") as raised:
        read(key)
    assert fix in str(raised.value)
    assert "hunter2" not in str(raised.value)
