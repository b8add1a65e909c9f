import pytest

from tests.workspaces import question, results, search_provider


class Weeks:
    """Ten questions, q0 to q9, and two providers that know whichever answers a test says."""

    def __init__(self, bench, server):
        self.bench, self.server = bench, server
        filler = " ".join(f"Filler sentence number {n}." for n in range(60))  # so it gets a blob
        values = " ".join(f"Item {n} is worth {100 + n} credits." for n in range(12))
        self.source = server.add("/page", f"<p>{values}</p><p>{filler}</p>")
        self.questions = [self.question(n) for n in range(10)]

    def question(self, n, **fields):
        return question(f"q{n}", self.source, f"{100 + n} credits") | fields

    def run(self, exit=0, **known):
        """Each keyword is a provider, with the numbers that it answers, or else its reply."""
        providers = {}
        for name, numbers in known.items():
            listed = isinstance(numbers, range | list)
            reply = (
                results(*[" and ".join(f"{100 + n} credits" for n in numbers)])
                if listed
                else numbers
            )
            providers[name] = search_provider(self.server.add(f"/{name}", reply))
        self.bench.write(self.questions, providers, run={"read_pages": False})
        return self.bench.json("run", exit=exit)

    def folder(self, document):
        return self.bench.root / "snapshots" / document["run"]


@pytest.fixture
def weeks(bench, server):
    return Weeks(bench, server)
