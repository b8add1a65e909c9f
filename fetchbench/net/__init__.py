"""The only home of httpx and playwright: requests, retries, and reading pages ourselves."""
