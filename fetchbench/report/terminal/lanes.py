"""Agent lanes: the gist under their board, and a rollout laid open."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from fetchbench.grade.lanes.findings import LaneAnalysis
from fetchbench.grade.scorecard import Mark
from fetchbench.model import Question
from fetchbench.report.excerpts import Piece
from fetchbench.report.figures import listed
from fetchbench.report.lanes.story import story_of
from fetchbench.report.lanes.tables import disagreement_in_words
from fetchbench.report.terminal.screen import indented, shown
from fetchbench.store import Run

_MOST_DUELS = 3


def print_lanes(console: Console, analysis: LaneAnalysis, *, practice: bool) -> None:
    if practice:
        console.print(indented("The demo's model is a scripted stand-in.", 1, "yellow"))
    gains = [
        f"{name} {round(100 * lane.gain.difference):+d}"
        for name, lane in analysis.by_lane.items()
        if lane.gain
    ]
    if gains:
        console.print(indented(f"Points of full gained over no search: {listed(gains)}.", 1))
    for duel in analysis.duels[:_MOST_DUELS]:
        console.print(indented(disagreement_in_words(duel), 1))
    if decision := analysis.decision:
        console.print(indented(shown(f"Decision: {decision.summary}", "bold"), 1))
        for ground in decision.grounds:
            console.print(indented(ground, 3, "dim"))


def print_rollout(console: Console, run: Run, question: Question, mark: Mark) -> None:
    story = story_of(run, question, mark)
    for action in story.actions:
        remark = shown(f"  {action.remark}", "red" if action.failed else "dim")
        console.print(indented(Text(f"{action.kind:<7}", "cyan") + shown(action.asked) + remark))
        for url, is_source, pieces in action.findings:
            label = Text(" (the source)" if is_source else "", "green")
            console.print(indented(shown(url or "no URL", "dim") + label, 9))
            if pieces:
                console.print(indented(_marked(pieces), 11))
    if not story.failure:
        console.print(indented(Text("answer ", "cyan") + (_marked(story.answer) or Text("none"))))
    for url in story.cited:
        console.print(indented(Text("cited  ", "cyan") + shown(url)))
    for item in story.unsupported:
        console.print(indented(Text("unsupported: ", "red") + shown(item)))
    if story.notes:
        console.print(indented("; ".join(story.notes), style="dim"))


def _marked(pieces: Sequence[Piece]) -> Text:
    parts = (shown(f"«{text}»", "bold green") if kind else shown(text) for text, kind in pieces)
    return Text().join(parts)
