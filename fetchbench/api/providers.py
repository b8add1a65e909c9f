"""List the presets and a workspace's providers, and try one with a single call."""

from pathlib import Path

from fetchbench.api.blocking import wait_for
from fetchbench.report.providers import Catalogue, CheckResult, catalogue, check_result
from fetchbench.workspace import Workspace


def list_providers(root: Path) -> Catalogue:
    """It reads only the settings, so it works with no workspace, or a key that has mistakes."""
    workspace = Workspace.without_keys(root)
    return catalogue(workspace.settings, workspace.secrets)


def check_provider(
    workspace: Workspace, name: str, asked: str = "", *, library: str = "", repo: str = ""
) -> CheckResult:
    """`asked` is a question or a URL; by default, the key's first. Nothing is stored."""
    from fetchbench.providers.call import Task
    from fetchbench.record.provider_check import sample_task, try_provider

    task = sample_task(workspace, name, Task(query=asked, library=library, repo=repo))
    answer = wait_for(try_provider(workspace, name, task))
    return check_result(name, workspace.settings.providers[name], answer.exchanges, answer.reply)
