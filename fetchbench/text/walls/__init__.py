"""Recognises what a site serves in place of a page. docs/walls.md gives the rules."""

from fetchbench.text.walls.recognise import recognise_wall

__all__ = ["recognise_wall"]
