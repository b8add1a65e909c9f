"""A search API and its pages on loopback, which logs how long it truly held each call.

POST /search?p=NAME&delay=MS   {"query": ...} gives five results of 2 KB each
GET  /source/FIRST/COUNT       a 10 KB page with the facts of COUNT questions
GET  /page/...?delay=MS        a 10 KB result page
GET  /calls                    the log since it was last read
"""

import asyncio
import json
import random
import time
from urllib.parse import parse_qsl, urlsplit

_chance = random.Random(0)
_WORDS = [
    "".join(_chance.choices("abcdefghijklmnop", k=_chance.randint(2, 9))) for _ in range(3000)
]
_FILLER = [" ".join(_chance.choices(_WORDS, k=400))[:2000] for _ in range(509)]


def question(n):
    """Question n and its two to four facts."""
    return f"what is limit {n}", [f"Fact-{n}-{k}-Value" for k in range(2 + n % 3)]


def served_facts(n):
    """A quarter of the facts are withheld from the results."""
    return [fact for k, fact in enumerate(question(n)[1]) if (n + k) % 4]


def _filler(n):
    return [_FILLER[(n * 5 + rank) % len(_FILLER)] for rank in range(5)]


def _results(n, origin, delay):
    facts = [fact.lower() for fact in served_facts(n)] + [""] * 5
    return [
        {
            "url": f"{origin}/page/{n}/{rank}?delay={delay}",
            "title": f"Result {rank}",
            "text": f"{text} {facts[rank]}",
        }
        for rank, text in enumerate(_filler(n))
    ]


def _page(first, count):
    facts = [" and ".join(question(n)[1]) for n in range(first, first + count)]
    paragraphs = "".join(f"<p>{text}</p>" for text in (*_filler(first), *facts))
    return f"<!doctype html><html><title>Page {first}</title><body>{paragraphs}</body></html>"


class _Connection(asyncio.Protocol):
    calls = []

    def connection_made(self, transport):
        self.transport, self.buffer = transport, b""

    def data_received(self, data):
        self.buffer += data
        head, complete, body = self.buffer.partition(b"\r\n\r\n")
        request, *lines = head.decode().lower().split("\r\n")
        headers = dict(line.partition(": ")[::2] for line in lines)
        if complete and len(body) >= int(headers.get("content-length", 0)):
            self.buffer = b""
            self.answer(urlsplit(request.split()[1]), f"http://{headers['host']}", body)

    def answer(self, url, origin, body):
        start, params = time.monotonic(), dict(parse_qsl(url.query))
        _, route, *numbers = url.path.split("/")
        call, kind, delay = {}, "application/json", params.get("delay", 0)
        if route == "calls":
            text = json.dumps(self.calls)
            self.calls.clear()
        elif route == "search":
            call = {"provider": params["p"], "query": json.loads(body)["query"]}
            self.calls.append(call)
            text = json.dumps({"results": _results(int(call["query"].split()[-1]), origin, delay)})
        else:
            kind, text = "text/html", _page(*map(int, numbers))

        def reply():
            call["true_ms"] = (time.monotonic() - start) * 1000
            head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(text)}"
            self.transport.write(f"{head}\r\n\r\n{text}".encode())

        asyncio.get_running_loop().call_at(start + float(delay) / 1000, reply)


async def _serve():
    server = await asyncio.get_running_loop().create_server(
        _Connection, "127.0.0.1", 0, backlog=1024
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve())
