"""The blocked board: pages that turn bots away. Only the phrases decide whether one was read."""

from fetchbench.grade.boards.board import Board, Case, Score
from fetchbench.grade.evidence import all_within, facts_of, find_facts, haystacks_of
from fetchbench.grade.scorecard import Mark
from fetchbench.text.walls import recognise_wall


def _mark(case: Case) -> Mark:
    texts = haystacks_of(case.reply.results)
    found = find_facts(facts_of(case.item), texts)
    read, length = all_within(found), sum(text.length for text in texts)
    missed = case.reply.outcome == "answered" and not read
    false_success = missed and (not length or recognise_wall(texts[0].text) is not None)
    return case.mark(
        scores={"read": read, "false_success": float(false_success)},
        found=found,
        context_chars=length,
    )


BLOCKED = Board(
    name="blocked",
    title="Pages that block bots",
    scores=(
        Score("read", "every truth phrase is in the text returned"),
        Score("false_success", "a wall or nothing came back as a success", lower_is_better=True),
    ),
    mark=_mark,
)
