"""A run's calls: all that were made, and which of them count."""

from collections import Counter
from collections.abc import Iterator, Mapping

from fetchbench.store.records import Call, CallKey, Halt
from fetchbench.store.spooling import Codec, SpooledDict


class Calls(Mapping[CallKey, Call]):
    """Those that count, by each question or page that they serve."""

    def __init__(self, codec: Codec) -> None:
        self._totals = Counter[str]()
        self._made = SpooledDict[tuple[str, int], Call](codec)  # by provider and number
        self._numbers = SpooledDict[CallKey, int]()

    def __getitem__(self, key: CallKey) -> Call:
        return self._made[key.provider, self._numbers[key]]

    def __contains__(self, key: object) -> bool:
        return key in self._numbers

    def __iter__(self) -> Iterator[CallKey]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def made(self, provider: str | None = None) -> Iterator[Call]:
        """In order, those that do not count too, as each may have been paid for."""
        if provider is None:
            return iter(self._made.values())
        return (self._made[provider, number] for number in range(self._totals[provider]))

    def keys_of(self, provider: str) -> Iterator[CallKey]:
        """One for each of its calls that count."""
        numbered = enumerate(call.key for call in self.made(provider))
        return (key for number, key in numbered if self._numbers.get(key) == number)

    def add(self, call: Call, *, counts: bool) -> None:
        number = self._totals[call.provider]
        self._made[call.provider, number] = call
        self._totals[call.provider] += 1
        for key in call.served if counts else ():
            self._numbers[key] = number

    def discount(self, halt: Halt) -> None:
        """Those that the halt says were no measure of the provider."""
        again = set(halt.again)
        for number, call in enumerate(self.made(halt.provider) if halt.void or again else ()):
            for key in call.served if halt.void or call.key in again else ():
                if self._numbers.get(key) == number:
                    del self._numbers[key]
