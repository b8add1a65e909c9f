"""How each tool is set up, run, and read back as rows of provider, query, ms and score."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import tomlkit

from fetchbench.grade.grading import grade
from fetchbench.store import open_run

HERE = Path(__file__).parent


def _write_job_file(job):
    questions = [{"query": query, "facts": facts} for query, facts in job.items]
    plain = {"questions": questions, "providers": job.urls, "concurrency": job.in_flight}
    job.write("job.json", json.dumps(plain | {"headers": {}}))


class Fetchbench:
    name = "fetchbench"
    program = (str(Path(sys.executable).with_name("fetchbench")),)

    def run(self, job):
        mapping = {
            "results": "results",
            "fields": {name: name for name in ("url", "title", "text")},
        }
        request = {"kind": "search", "body": {"query": "{query}"}, "concurrency": job.in_flight}
        providers = {name: request | mapping | {"url": url} for name, url in job.urls.items()}
        run = {"concurrency": job.in_flight, "read_pages": job.read_pages, "browser": False}
        job.write("bench.toml", tomlkit.dumps({"run": run, "providers": providers}))
        entries = (
            f'[[question]]\nid = "q{n}"\nquestion = "{query}"\nfacts = {json.dumps(facts)}\n'
            f'source = "{job.base}/source/{n - n % job.to_a_source}/{job.to_a_source}"\n'
            for n, (query, facts) in enumerate(job.items)
        )
        job.write("keys/key.toml", "\n".join(entries))
        return job.measure([*self.program, "run", "--json"])

    def rescore(self, job):
        return job.measure([*self.program, "grade", "--json"])

    def rows(self, job):
        return [
            {
                "provider": row.provider,
                "query": cell.item.question,
                "ms": cell.marks[0].latency_ms,
                "score": cell.scores["fact@5"],
            }
            for row in grade(open_run(root=job.folder)).rows
            for cell in row.cells.values()
        ]


class BareScript:
    name = "bare httpx"
    program = (sys.executable, str(HERE / "floor.py"))

    def run(self, job):
        _write_job_file(job)
        return job.measure([*self.program, "run"])

    def rescore(self, job):
        return job.measure([*self.program, "rescore"])

    def rows(self, job):
        return [json.loads(line) for line in (job.folder / "floor.jsonl").read_bytes().splitlines()]


class Inspect:
    name = "Inspect"

    def __init__(self, python):
        self.python, self.program = python, (str(Path(python).with_name("inspect")),)

    def run(self, job):
        _write_job_file(job)
        shutil.copy(HERE / "inspect_task.py", job.folder)
        options = ["--model", "none", "--max-samples", str(job.in_flight), "--display", "plain"]
        return job.measure([*self.program, "eval", "inspect_task.py", *options])

    def rescore(self, job):
        log = str(next((job.folder / "logs").glob("*.eval")))
        options = ["--action", "overwrite", "--overwrite", "--display", "plain"]
        return job.measure(
            [*self.program, "score", log, "--scorer", "inspect_task.py@fact_at_5", *options]
        )

    def rows(self, job):
        command = [self.python, HERE / "inspect_rows.py"]
        return json.loads(subprocess.check_output(command, cwd=job.folder, env=job.environment))


class Promptfoo:
    name = "promptfoo"
    _EXITS = (0, 100)  # 100: an assertion failed, as a quarter must

    def __init__(self, script):
        self.program = ("node", "--require", str(HERE / "loopback_only.cjs"), script)

    def run(self, job):
        request = {
            "method": "POST",
            "headers": {"Content-Type": "application/json"},
            "body": {"query": "{{prompt}}"},
            "transformResponse": "json.results.slice(0, 5).map(r => r.text).join('\\n')",
        }
        providers = [
            {"id": "http", "label": name, "config": request | {"url": url}}
            for name, url in job.urls.items()
        ]
        tests = [
            {"vars": {"query": query}, "assert": [{"type": "icontains", "value": f} for f in facts]}
            for query, facts in job.items
        ]
        return self._evaluate(job, providers, tests, "-j", str(job.in_flight), "-o", "out.json")

    def rescore(self, job):
        """It has no such command, so the stored text is fed back in."""
        tests = [
            {
                "vars": r["vars"],
                "assert": r["testCase"]["assert"],
                "providerOutput": r["response"]["output"],
            }
            for r in self._stored(job)
        ]
        return self._evaluate(job, ["echo"], tests, "--no-write")

    def rows(self, job):
        return [
            {
                "provider": r["provider"]["label"],
                "query": r["vars"]["query"],
                "ms": r["latencyMs"],
                "score": r["score"],
            }
            for r in self._stored(job)
        ]

    def _evaluate(self, job, providers, tests, *options):
        config = {
            "sharing": False,
            "prompts": ["{{query}}"],
            "providers": providers,
            "tests": tests,
        }
        job.write("promptfooconfig.json", json.dumps(config))
        return job.measure(
            [*self.program, "eval", "--no-cache", "--no-table", *options], exits=self._EXITS
        )

    def _stored(self, job):
        return json.loads((job.folder / "out.json").read_bytes())["results"]["results"]


def installed_tools():
    peers = {"INSPECT_PYTHON": Inspect, "PROMPTFOO_JS": Promptfoo}
    named = [
        tool(os.environ[variable]) for variable, tool in peers.items() if variable in os.environ
    ]
    return [BareScript(), Fetchbench(), *named]
