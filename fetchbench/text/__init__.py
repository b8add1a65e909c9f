"""Bytes to text: charsets, HTML, Markdown, PDF; recognising walls."""
