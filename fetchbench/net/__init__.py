"""The only home of httpx and playwright: deadlines, caps, redirects, pacing, redaction."""
