"""Measures fetchbench beside a bare httpx script. Linux only; see docs/performance.md.

Usage: python benchmarks/harness [help] [large] [ratio] [latency] [scale] [wide] [pages]
"""

import itertools
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

import mock_api
from jobs import Job
from tools import HERE, BareScript, Fetchbench, installed_tools

TURNS = 7
NAMES = ("help", "large", "ratio", "latency", "scale", "wide", "pages")


class Benchmarks:
    def __init__(self, scratch, base):
        self.scratch, self.base, self.tools = scratch, base, installed_tools()

    def job(self, *size, **options):
        return Job(Path(tempfile.mkdtemp(dir=self.scratch)), self.base, *size, **options)

    def run(self, label, tool, job):
        """Gives the cost and each call's error in latency. A wrong score ends it all."""
        cost, rows = tool.run(job), tool.rows(job)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.base}/calls") as reply:
            calls = json.load(reply)
        if not len(calls) == sum(map(is_right, rows)) == job.questions * job.providers:
            raise SystemExit(f"{tool.name} made extra calls or gave wrong scores")
        show(label, tool, cost)
        true = {(call["provider"], call["query"]): call["true_ms"] for call in calls}
        return cost, [abs(row["ms"] - true[row["provider"], row["query"]]) for row in rows]

    def help(self):
        for tool in self.tools:
            costs = [self.job(0, 0, 0, 0).measure([*tool.program, "--help"]) for _ in range(7)]
            show("--help, median of 7", tool, sorted(costs, key=lambda cost: cost.cpu)[3])

    def large(self):
        for tool in self.tools:
            self.run("1,329 x 2, a source each", tool, job := self.job(1329, 2, 50, 32))
            show("score again", tool, tool.rescore(job))
        self.run(
            "1,329 x 2, ten to a source", Fetchbench(), self.job(1329, 2, 50, 32, to_a_source=10)
        )

    def ratio(self):
        """CPU time drifts on a shared machine, so the two take turns."""
        ratios = []
        for _ in range(TURNS):
            bare, ours = (
                self.run("1,329 x 2, a source each", tool, self.job(1329, 2, 50, 32))[0].cpu
                for tool in (BareScript(), Fetchbench())
            )
            ratios.append(ours / bare)
        spread = f"from {min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{'':<42}CPU ratio: median {statistics.median(ratios):.2f}, {spread}")

    def latency(self):
        """At 5 ms, replies come faster than they can be stored."""
        for delay, tool in itertools.product((200, 5), self.tools):
            _, errors = self.run(f"512 x 1, {delay} ms", tool, self.job(512, 1, delay, 32))
            median, p95 = statistics.median(errors), statistics.quantiles(errors, n=20)[-1]
            print(f"{'':<42}latency error: median {median:.1f} ms, p95 {p95:.1f} ms")

    def scale(self):
        self.run("13,290 x 2", Fetchbench(), self.job(13290, 2, 50, 32))

    def wide(self):
        self.run("1,329 x 14", tool := Fetchbench(), job := self.job(1329, 14, 50, 32))
        show("its HTML report", tool, job.measure([*tool.program, "report", "-o", "report.html"]))

    def pages(self):
        job = self.job(45, 10, 200, 10, read_pages=True)
        self.run("45 x 10, with page reads", Fetchbench(), job)
        rounds = math.ceil(45 * 10 / job.in_flight) + math.ceil(45 * 3 / 4)  # four pages to a host
        print(f"{'':<42}the limits and delays allow {rounds * job.delay_ms / 1000:.1f} s")


def is_right(row):
    n = int(row["query"].split()[-1])
    return math.isclose(row["score"], len(mock_api.served_facts(n)) / len(mock_api.question(n)[1]))


def show(label, tool, cost):
    figures = f"{cost.cpu:6.2f} s CPU {cost.wall:6.2f} s wall {cost.peak_mb:4.0f} MB"
    print(f"{label:<30}{tool.name:<12}{figures}   load {os.getloadavg()[0]:.1f}", flush=True)


def main(names):
    if not set(names) <= set(NAMES):
        raise SystemExit(__doc__)
    command = [sys.executable, HERE / "mock_api.py"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as mock,
        tempfile.TemporaryDirectory() as scratch,
    ):
        try:
            benchmarks = Benchmarks(scratch, f"http://127.0.0.1:{int(mock.stdout.readline())}")
            for name in names:
                getattr(benchmarks, name)()
        finally:
            mock.kill()


if __name__ == "__main__":
    main(sys.argv[1:] or NAMES)
