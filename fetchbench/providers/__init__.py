"""A question or URL in, exchanges out: HTTP, MCP, commands, local readers and agent lanes."""
