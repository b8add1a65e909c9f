"""The embedded practice web: fictional pages and stand-in providers, served on loopback."""

from fetchbench.practice.pdf import write_pdf
from fetchbench.practice.site import hosts, respond, write_corpus

__all__ = ["hosts", "respond", "write_corpus", "write_pdf"]
