"""Holds a run to its spend cap, counting the calls in flight at their likely cost."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from decimal import Decimal

from fetchbench.providers.call import Answer
from fetchbench.providers.failures import UNBILLED
from fetchbench.providers.read import read_reply
from fetchbench.providers.reply import Reply
from fetchbench.providers.spec import Spec
from fetchbench.store.records import Call

NO_PRICE = "its price is unknown, so --max-cost cannot cover it. Set `price` (0 if it is free)"

# Costs that a provider reports can rise, so it gets one more call in flight for each so many seen.
_ANSWERS_FOR_A_SLOT = 4


def escapes_cap(spec: Spec) -> bool:
    return spec.price is None and not (spec.reports_cost or spec.supplied)


class Budget:
    """The cap is on the whole run, so what it spent before it was resumed counts."""

    def __init__(
        self, cap: float | None, specs: Mapping[str, Spec], made: Iterable[Call] = ()
    ) -> None:
        self._cap, self._specs = None if cap is None else _exact(cap), specs
        self._spent = Decimal(0)
        # The most that one call has cost.
        self._dearest = {
            n: _exact(spec.price) for n, spec in specs.items() if spec.price is not None
        }
        self._in_flight, self._answers = Counter[str](), Counter[str]()
        self._unpriced = {n for n, spec in specs.items() if cap is not None and escapes_cap(spec)}
        self._capped: set[str] = set()
        self._settled = asyncio.Event()
        for call in made if cap is not None else ():
            if spec := specs.get(call.provider):
                self._charge(call.provider, read_reply(spec, call.exchanges, specs))

    @property
    def spent(self) -> float:
        return float(self._spent)

    def refuses(self, name: str) -> bool:
        return name in self._unpriced or name in self._capped

    def why_refused(self, name: str) -> str | None:
        if name in self._capped:
            return (
                f"the spend cap of ${self._cap:,f} was reached (${self._spent.normalize():,f} "
                "spent). Resume with a higher --max-cost"
            )
        return NO_PRICE if name in self._unpriced else None

    @property
    def overrun(self) -> str | None:
        if self._cap is None or self._spent <= self._cap:
            return None
        return (
            f"The run has spent ${self._spent.normalize():,f}, which is over the cap of "
            f"${self._cap:,f}. A call's cost is known only once it has been made."
        )

    async def spend(self, name: str, call: Callable[[], Awaitable[Answer]]) -> Answer:
        """Make the call if the cap allows it. If not, the answer has no exchanges."""
        cap = None if self._specs[name].supplied else self._cap
        if cap is not None and not await self._wait_for_room(name, cap):
            return Answer((), Reply(outcome="setup"))
        self._in_flight[name] += 1
        try:
            answer = await call()
            self._charge(name, answer.reply)
            if cap is not None and answer.reply.outcome == "answered" and name not in self._dearest:
                self._unpriced.add(name)
            return answer
        finally:
            self._in_flight[name] -= 1
            self._settled.set()

    async def _wait_for_room(self, name: str, cap: Decimal) -> bool:
        """Calls in flight count at their likely cost, but may yet leave some over."""
        while not self.refuses(name):
            likely, left = self._dearest.get(name), max(cap - self._spent, Decimal(0))
            # With no price to go by, a call may cost all that there is.
            out = sum(n * self._dearest.get(each, left) for each, n in self._in_flight.items())
            if likely is None:
                affordable, fits = left > 0, out < left
            else:
                affordable, fits = likely <= left, not likely or out + likely <= left
            slots = 1 + self._answers[name] // _ANSWERS_FOR_A_SLOT
            if not affordable:
                self._capped.add(name)
            elif fits and (self._in_flight[name] < slots or not self._specs[name].reports_cost):
                return True
            else:
                self._settled.clear()
                await self._settled.wait()
        return False

    def _charge(self, name: str, reply: Reply) -> None:
        spec, cost = self._specs[name], reply.cost
        if spec.supplied or (cost is None and reply.outcome in UNBILLED):
            return
        self._answers[name] += reply.outcome == "answered"
        if (cost := spec.price if cost is None else cost) is None:
            self._spent += self._dearest.get(name, 0)
            return
        self._spent += _exact(cost)
        if cost or reply.outcome == "answered":
            self._dearest[name] = max(_exact(cost), self._dearest.get(name, Decimal(0)))


def _exact(dollars: float) -> Decimal:
    """Three calls at $0.10 must fit under a cap of $0.30."""
    return Decimal(f"{dollars:.12f}").normalize()
