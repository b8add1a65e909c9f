"""Makes one call to one provider, to see that it is set up rightly. Nothing is stored."""

import msgspec

from fetchbench.boards import assignments, fields_needed
from fetchbench.errors import InputError
from fetchbench.net.pages import PageReader
from fetchbench.providers.call import Answer, Task
from fetchbench.providers.reply import Result
from fetchbench.record.caller import start_callers
from fetchbench.record.planning import named_provider
from fetchbench.text.worker import Job
from fetchbench.urls import is_web_url
from fetchbench.wording import listed
from fetchbench.workspace import Workspace


def sample_task(workspace: Workspace, name: str, given: Task) -> Task:
    """What was given, or else the first question or page that a run would put to the provider."""
    spec = named_provider(workspace, name)
    fetch = spec.kind == "fetch"
    if not given.query:
        questions = [question for question in workspace.questions if not question.skip]
        items = next(iter(assignments(spec, questions, workspace.pages).values()), None)
        if not items:
            flags = (f"--{field}" for field in fields_needed(spec))
            what = listed(["a URL" if fetch else "a question", *flags])
            raise InputError(f"The key has nothing to ask {name}. Give {what} after its name.")
        first = Task.of(items[0], fetch=fetch)
        return msgspec.structs.replace(
            first, library=given.library or first.library, repo=given.repo or first.repo
        )
    if fetch and not is_web_url(given.query):
        raise InputError(f"{name} fetches pages. Give a URL that begins with http:// or https://.")
    for needed in fields_needed(spec):
        if not getattr(given, needed):
            raise InputError(f"{name} also needs the {needed} to look in. Give --{needed}.")
    return Task(url=given.query) if fetch else given


async def try_provider(workspace: Workspace, name: str, task: Task) -> Answer:
    async with (
        PageReader(workspace, filter(None, [task.url])) as reader,
        start_callers([name], workspace, reader) as callers,
    ):
        answer = await callers[name].call(task)
        if not (document := answer.reply.document):
            return answer
        parsed = await reader.parsers.parse(Job("text", document.body, document.content_type))
    results = (Result(text=parsed.document.text, reduced=True),)
    return Answer(answer.exchanges, msgspec.structs.replace(answer.reply, results=results))
