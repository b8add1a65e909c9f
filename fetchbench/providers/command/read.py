"""Reading what a local command printed."""

from collections.abc import Sequence

from fetchbench.providers.command.spec import CommandSpec
from fetchbench.providers.failures import complaint
from fetchbench.providers.mapping.read import read_mapped
from fetchbench.providers.payloads import parse_json
from fetchbench.providers.reply import Reply
from fetchbench.store.records import Exchange


def read_command(spec: CommandSpec, exchanges: Sequence[Exchange], _: object) -> Reply:
    exchange = exchanges[-1]
    if exchange.error:
        return read_mapped(spec, exchange)
    if (code := exchange.headers.get("exit-code", "0")) == "0":
        return read_mapped(spec, exchange) if exchange.read().strip() else Reply()
    stderr, stdout = exchange.headers.get("stderr", ""), exchange.read()
    last_line = stderr.rpartition("\n")[2] or stdout
    searched = stderr.encode() + b"\n" + stdout
    return complaint(spec.signals, f"exit code {code}", last_line, searched, parse_json(stdout))
