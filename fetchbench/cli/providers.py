"""`fetchbench providers`: list the presets and providers, or check one."""

import click

from fetchbench.cli import context


@click.group(invoke_without_command=True)
@context.json_option
@click.pass_context
def providers(ctx: click.Context, as_json: bool) -> None:
    """List the presets and your providers, and which keys are set.

    \b
    Examples:
      fetchbench providers
      fetchbench providers check exa
    """
    if ctx.invoked_subcommand:
        ctx.meta[__name__] = as_json
        return
    from fetchbench.api.providers import list_providers
    from fetchbench.report.terminal.providers import print_catalogue

    listed = list_providers(context.folder())
    if as_json:
        context.print_json(listed)
    else:
        print_catalogue(context.console(), listed)


@providers.command()
@click.argument("name")
@click.argument("asked", metavar="[QUESTION|URL]", default="")
@click.option("--library", default="", metavar="NAME", help="Where a docs tool should look.")
@click.option("--repo", default="", metavar="OWNER/NAME", help="The same, as a repository.")
@click.option("--raw", is_flag=True, help="Show the whole raw reply, even if it was understood.")
@context.json_option
@click.pass_context
def check(
    ctx: click.Context, name: str, asked: str, library: str, repo: str, raw: bool, as_json: bool
) -> None:
    """Make one call, and show the request and how the reply was read.

    NAME is a provider in bench.toml. It is asked the key's first question, unless you give another.
    The call may cost money, and is not stored. Exits with 1 if no text came of it.

    \b
    Examples:
      fetchbench providers check exa
      fetchbench providers check firecrawl https://example.org/ --raw
    """
    from fetchbench.api.providers import check_provider
    from fetchbench.report.terminal.providers import print_check

    if as_json := as_json or bool(ctx.meta.get(__name__)):  # it may stand before `check`
        context.reserve_stdout()
    checked = check_provider(context.workspace(), name, asked, library=library, repo=repo)
    if as_json:
        context.print_json(checked)
    else:
        print_check(context.console(), checked, raw=raw)
    context.fail_if(not checked.ok)
