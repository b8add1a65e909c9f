"""The embedded practice web: fictional pages and stand-in providers, served on loopback."""
