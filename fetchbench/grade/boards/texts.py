"""The boards that grade one text: a fetched page, an answer, or an excerpt of docs."""

from fetchbench.grade.boards.board import Board, Case, Score
from fetchbench.grade.evidence import all_within, facts_of, find_facts, haystacks_of, share
from fetchbench.grade.scorecard import Mark


def mark_text(case: Case) -> Mark:
    texts = haystacks_of(case.reply.results)
    found = find_facts(facts_of(case.item), texts)
    return case.mark(
        scores={"facts": share(found), "full": all_within(found)},
        found=found,
        context_chars=sum(text.length for text in texts),
    )


def text_scores(text: str) -> tuple[Score, ...]:
    return (
        Score("facts", f"share of facts in {text}", binary=False),
        Score("full", f"all facts are in {text}"),
    )


FETCH = Board(
    name="fetch",
    title="Fetch",
    scores=text_scores("the text returned for the source"),
    mark=mark_text,
)
ANSWER = Board(name="answer", title="Answers", scores=text_scores("the answer"), mark=mark_text)
DOCS = Board(
    name="docs", title="Docs tools", scores=text_scores("the text returned"), mark=mark_text
)
