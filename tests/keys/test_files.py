from contextlib import nullcontext
from pathlib import Path

import pytest

from fetchbench import InputError
from fetchbench.config.files import check_output, read_text
from fetchbench.config.toml import read_toml

TEXT = 'price = "€12 at the “café”"\nnext = 1\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_reads_the_same(tmp_path, encoding, newline):
    (tmp_path / "a").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert read_text(tmp_path / "a") == TEXT


def test_one_accent_far_into_a_file_decides(tmp_path):
    text = "# plain\n" * 50_000 + 'name = "café"\n'
    for encoding in ("utf-8", "cp1252"):
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize("data", ["Šťastný".encode("cp1250"), b"\x89PNG\0\0\0\0"])
def test_bytes_that_fit_no_encoding_are_refused(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(InputError, match="as UTF-8"):
        read_text(tmp_path / "a")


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


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_text(tmp_path / "a")
    with pytest.raises(InputError, match="cannot be read"):
        read_text(tmp_path)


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
def test_a_syntax_error_gives_the_line_and_a_fix_but_no_secret(tmp_path, line, fix):
    (tmp_path / "a.toml").write_text(f"first = 1\n{line}\nlast = 2\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"a\.toml:2: ") as raised:
        read_toml(tmp_path / "a.toml")
    assert fix in str(raised.value)
    assert "hunter2" not in str(raised.value)
