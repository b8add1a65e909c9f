"""Running one provider over questions whose one fact is $12."""

from fetchbench.store import open_run
from tests.workspaces import question, row


def ask(bench, provider, *wordings, exit=0, env=None, **run):
    """The provider's row, and its stored calls by the wording of their questions."""
    questions = [question(f"q{n}", None, "$12", question=text) for n, text in enumerate(wordings)]
    bench.write(questions, {"tool": provider}, run=run)
    document = bench.json("run", "--unverified", exit=exit, env=env)
    stored = open_run(document["run"], bench.root).calls.values()
    calls = {wordings[int(call.id[1:])]: call for call in stored}
    return row(document, "tool", provider["kind"]), calls
