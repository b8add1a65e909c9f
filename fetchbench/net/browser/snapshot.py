"""Turns a DevTools DOM snapshot into one HTML document.

A page's own serialisation leaves out shadow trees and frames. The snapshot holds both, even
closed trees, in the order in which they are shown, and the page's scripts cannot tamper with it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from fetchbench.text.tags import VOID

Snapshot = Mapping[str, Any]

_ELEMENT, _TEXT = 1, 3
_UNSEEN = {"style", "noscript", "noframes", "noembed", "template"}
# Inside these a parser would drop the content, or read it as text.
_AS_DIV = {"frameset", "frame", "xmp", "plaintext"}


def to_html(page: Snapshot, separate_frames: Sequence[Snapshot] = ()) -> str:
    """Frames that ran in another process have snapshots of their own, and follow the body."""
    html = "".join(_document(page, 0, is_frame=False))
    frames = "".join(part for frame in separate_frames for part in _document(frame, 0, True))
    return f'<!DOCTYPE html><meta charset="utf-8">{html}{frames}'.encode(errors="replace").decode()


def _document(snapshot: Snapshot, index: int, is_frame: bool) -> Iterator[str]:
    strings = [*snapshot["strings"], ""]  # an empty string has the index -1
    document = snapshot["documents"][index]
    if strings[document["documentURL"]].startswith("chrome-error:"):
        return
    nodes = document["nodes"]
    framed = nodes.get("contentDocumentIndex", {"index": [], "value": []})
    frames = dict(zip(framed["index"], framed["value"], strict=True))
    children = defaultdict(list)
    for node, parent in enumerate(nodes["parentIndex"]):
        children[parent].append(node)

    # A stack, as pages nest deeper than Python recurses. A string on it is an end tag.
    stack: list[int | str] = [*reversed(children[0])]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
            continue
        name = strings[nodes["nodeName"][item]].lower()
        if nodes["nodeType"][item] == _TEXT:
            text = strings[nodes["nodeValue"][item]]
            parent_name = strings[nodes["nodeName"][nodes["parentIndex"][item]]]
            is_code = parent_name == "SCRIPT"
            yield text.replace("<", "\\u003c") if is_code else escape(text, quote=False)
        elif nodes["nodeType"][item] == _ELEMENT and _is_kept(name, is_frame):
            if name in _AS_DIV or (is_frame and name in ("html", "body")):
                name = "div"
            yield _start_tag(name, [strings[i] for i in nodes["attributes"][item]])
            if name == "iframe":
                yield "</iframe>"
            elif name not in VOID:
                stack += [f"</{name}>", *reversed(children[item])]
            if item in frames:
                yield from _document(snapshot, frames[item], is_frame=True)


def _is_kept(name: str, is_frame: bool) -> bool:
    is_pseudo = name.startswith("::")
    return not (is_pseudo or name in _UNSEEN or (is_frame and name in ("head", "script")))


def _start_tag(name: str, attributes: list[str]) -> str:
    pairs = zip(attributes[::2], attributes[1::2], strict=True)
    written = (f' {escape(key)}="{escape(value)}"' for key, value in pairs)
    return f"<{name}{''.join(written)}>"
