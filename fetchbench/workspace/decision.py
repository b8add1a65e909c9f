"""The `[decision]` table: a rule for choosing between two lanes, stated before the data is in."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct

from fetchbench.providers.spec import Count, Spec
from fetchbench.wording import did_you_mean

Share = Annotated[float, Meta(ge=0, le=1)]


class DecisionRule(Struct, frozen=True, kw_only=True):
    """Margins are shares, so 0.2 is twenty points. docs/lanes.md explains each field."""

    default: str
    challenger: str
    score: Literal["source", "full", "facts"] = "source"
    tie_margin: Share = 0.05
    route_margin: Share = 0.2
    majority: Annotated[float, Meta(gt=0.5, le=1)] = 0.66
    veto: bool = True
    veto_margin: Share = 0.05
    min_questions: Count = 3
    max_p: Share = 0.05  # 1 lets the margins decide alone

    def conflicts(self, providers: Mapping[str, Spec]) -> Iterator[str]:
        lanes = [name for name, spec in providers.items() if spec.kind == "agent"]
        for setting, name in (("default", self.default), ("challenger", self.challenger)):
            if name not in lanes:
                hint = did_you_mean(name, lanes) or ' Name a provider with kind = "agent".'
                yield f'{setting} = "{name}" is not an agent lane.{hint}'
        if self.default == self.challenger:
            yield '"default" and "challenger" are the same lane. Name two.'
        if self.route_margin <= self.tie_margin:
            yield '"route_margin" must be wider than "tie_margin".'
