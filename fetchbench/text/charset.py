"""Bytes to characters."""


def decode(body: bytes, content_type: str | None = None) -> str:
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError:
        return body.decode("cp1252", "replace")
