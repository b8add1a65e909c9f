"""Plain text to a simple PDF, so that the practice web needs no binary files."""

import textwrap

_COLUMNS = 90
_LINES_A_PAGE = 50
_ESCAPES = str.maketrans({"\\": r"\\", "(": r"\(", ")": r"\)"})


def write_pdf(text: str, footer: str) -> bytes:
    """Set `text` in Helvetica on Letter pages. A form feed starts a new page."""
    pages = [page for section in text.split("\f") for page in _paginate(section)]
    # Objects 1 to 3 are shared. Each page then takes two: itself and its content.
    kids = b" ".join(b"%d 0 R" % (4 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 612 792]"
        b" /Resources << /Font << /F 3 0 R >> >> >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for lines in pages:
        content = _text_at(736, lines) + _text_at(36, [footer])
        objects.append(b"<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>" % (len(objects) + 2))
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(content), content))
    return _assemble(objects)


def _paginate(text: str) -> list[list[str]]:
    lines = [row for line in text.split("\n") for row in textwrap.wrap(line, _COLUMNS) or [""]]
    return [lines[at : at + _LINES_A_PAGE] for at in range(0, len(lines), _LINES_A_PAGE)]


def _text_at(height: int, lines: list[str]) -> bytes:
    shown = "".join(f"({line.translate(_ESCAPES)}) Tj T*\n" for line in lines)
    return f"BT /F 10 Tf 13 TL 64 {height} Td\n{shown}ET\n".encode("cp1252")


def _assemble(objects: list[bytes]) -> bytes:
    body, table = bytearray(b"%PDF-1.4\n"), bytearray(b"0000000000 65535 f \n")
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(body))
    return b"%sxref\n0 %d\n%s%s" % (body, size, table, trailer)
