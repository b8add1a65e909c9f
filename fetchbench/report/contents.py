"""What a report is made from, whatever its format."""

from collections.abc import Sequence
from functools import cached_property

from fetchbench.analysis.diagnostics import Diagnostics, RowFindings, diagnose
from fetchbench.analysis.history import History
from fetchbench.analysis.lanes import LaneAnalysis, analyse_lanes
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.report.public import public_card, public_diagnostics
from fetchbench.workspace.outside_figures import OutsideBoard


class Report:
    """In a public report, `card`, `diagnostics` and `lanes` lack all that must not be shown.

    So reach questions and replies only through `card.rows`, never through `card.run`. Even then,
    quote no reply in public: the reply to one question may answer another.
    """

    def __init__(
        self,
        whole: Scorecard,
        *,
        public: bool = False,
        outside: Sequence[OutsideBoard] = (),
        history: History | None = None,
    ) -> None:
        self.whole = whole  # with every question: for working out totals, and nothing else
        self.card = public_card(whole) if public else whole
        self.public, self.outside = public, outside
        self.history = history  # show only its dates and scores: the rest may name a question

    @cached_property
    def diagnostics(self) -> Diagnostics:
        found = diagnose(self.whole)
        return public_diagnostics(found, self.card) if self.public else found

    @cached_property
    def lanes(self) -> LaneAnalysis | None:
        found = analyse_lanes(self.whole)
        if found and self.public:
            return found.naming_only({question.id for question in self.card.questions})
        return found

    def findings_of(self, row: Row) -> RowFindings:
        return self.diagnostics[row.board].rows[row.provider]
