"""Running from Python: async forms, interrupts, questions made in code, and wrong arguments."""

import _thread
import asyncio
import signal
import threading
from decimal import Decimal

import numpy
import pandas
import pytest

import fetchbench
from tests.workspaces import question, results, row, search_provider

QUESTIONS = 20


@pytest.fixture
def gated(bench, server):
    """Twenty questions, asked one at a time. The third call waits until `release` is set."""
    bench.third, bench.release, bench.asked = threading.Event(), threading.Event(), []

    def search(request):
        bench.asked.append(request)
        if len(bench.asked) == 3:
            bench.third.set()
            bench.release.wait(30)
        return results("alpha")

    source = server.add("/source", "<p>alpha</p>")
    provider = search_provider(server.add("/search", search), concurrency=1)
    yield bench.write(
        [question(f"q{n}", source, "alpha") for n in range(QUESTIONS)], {"a": provider}
    )
    bench.release.set()


def assert_stopped_and_resumes(gated):
    gated.release.set()
    assert len(gated.asked) == 3
    assert row(fetchbench.run_workspace(gated.root, resume="latest"), "a")["answered"] == QUESTIONS
    assert len(gated.asked) == QUESTIONS + 1  # only the call in flight is made again


def test_cancelling_stops_the_calls(gated):
    async def cancel():
        running = asyncio.create_task(fetchbench.run_workspace_async(gated.root))
        await asyncio.to_thread(gated.third.wait, 30)
        running.cancel()
        await running

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    assert_stopped_and_resumes(gated)


def as_a_notebook_does(cell):
    loop = asyncio.new_event_loop()
    try:
        loop.run_until_complete(cell)
    finally:
        loop.close()


@pytest.mark.parametrize("run_cell", [as_a_notebook_does, asyncio.run])
def test_an_interrupt_inside_an_event_loop_stops_the_calls(gated, run_cell, ctrl_c_works):
    async def cell():
        fetchbench.run_workspace(gated.root)

    threading.Thread(target=lambda: gated.third.wait(30) and _thread.interrupt_main()).start()
    with pytest.raises(KeyboardInterrupt):
        run_cell(cell())
    assert_stopped_and_resumes(gated)


@pytest.fixture
def ctrl_c_works():
    """A shell starts a background job with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_questions_made_in_code_replace_the_key(gated, server):
    gated.release.set()
    source = server.add("/other", "<p>alpha bravo</p>")
    made = [question("x", source, "alpha", note=None), question("y", source, {"any": ("bravo",)})]
    verified = asyncio.run(fetchbench.verify_workspace_async(gated.root, questions=made))
    assert [(q["id"], q["verdict"]) for q in verified["questions"]] == [
        ("x", "facts"),
        ("y", "facts"),
    ]
    found = row(fetchbench.run_workspace(gated.root, questions=made), "a")
    assert (found["n"], found["scores"]["full"]) == (2, 0.5)


def test_questions_may_come_from_a_data_frame(gated, server):
    source = server.add("/other", "<p>alpha bravo</p>")
    frame = pandas.DataFrame([question("x", source, "alpha", note="n"), question("y", source)])
    frame["facts"] = [pandas.Series([fact]).to_numpy() for fact in ("alpha", "bravo")]  # as Parquet
    made = [each | {"library": pandas.NA} for each in frame.to_dict("records")]
    verified = fetchbench.verify_workspace(gated.root, questions=made)
    assert [each["verdict"] for each in verified["questions"]] == ["facts", "facts"]
    with pytest.raises(fetchbench.InputError, match="to_dict"):
        fetchbench.verify_workspace(gated.root, questions=frame)


ONE = {"id": "a", "question": "Why?", "facts": ["x"]}


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("run_workspace", {"workspace": None}, "`workspace` must be a Workspace or a folder"),
        ("run_workspace", {"providers": [1]}, "`providers` must be a list of"),
        ("run_workspace", {"providers": None}, "`providers` must be a list of"),
        ("run_workspace", {"max_cost": "2"}, "`max_cost` must be a number"),
        ("run_workspace", {"max_cost": True}, "is not a sum of money"),
        ("run_workspace", {"max_cost": Decimal("NaN")}, "is not a sum of money"),
        ("run_workspace", {"max_cost": Decimal("sNaN")}, "is not a sum of money"),
        ("run_workspace", {"max_cost": 10**400}, "is not a sum of money"),
        ("run_workspace", {"rank_by": numpy.array(["top1", "top3"])}, "`rank_by` must be the name"),
        ("open_run", {"rank_by": numpy.array(["top1", "top3"])}, "`rank_by` must be the name"),
        ("run_workspace", {"providers": numpy.array(3)}, "`providers` must be a list of"),
        ("run_workspace", {"unverified": "no"}, "`unverified` must be True or False"),
        ("run_workspace", {"resume": True}, "`resume` must be a run's id"),
        ("run_workspace", {"questions": "Why?"}, "`questions` must be a list of dicts"),
        ("run_workspace", {"questions": [ONE, ONE]}, r'questions\[1\]: the id "a" is used twice'),
        ("verify_workspace", {"questions": [ONE | {"fact": 1}]}, r'questions\[0\].*"fact"'),
        ("grade_run", {"run": 3}, "`run` must be a run's id"),
        ("open_run", {"keys": [None]}, "`keys` must be a list of paths"),
        ("open_run", {"keys": "[[question]] " * 500}, "cannot name a file"),
        ("open_run", {"run": "a\0b"}, "cannot name a file"),
        ("export_run", {"public": "no"}, "`public` must be True or False"),
        ("check_gates", {"fail_on_regression": "no"}, "must be True or False"),
        ("run_history", {"last": True}, "`last` must be a whole number"),
    ],
)
def test_a_wrong_argument_is_named(gated, function, arguments, message):
    with pytest.raises(fetchbench.InputError, match=message):
        getattr(fetchbench, function)(**{"workspace": gated.root} | arguments)
    assert not gated.asked


@pytest.mark.parametrize(
    ("folder", "message"),
    [(3, "`folder` must be a path"), ("x" * 5000, "cannot name a file")],
    ids=["a number", "too long"],
)
def test_a_folder_must_be_a_path(folder, message):
    with pytest.raises(fetchbench.InputError, match=message):
        fetchbench.load_workspace(folder)


def test_functions_and_questions_in_code_need_no_files(server, tmp_path):
    async def answer(query):
        return "It is alpha."

    made = [
        question(fact, server.add("/source", "alpha bravo"), fact) for fact in ("alpha", "bravo")
    ]
    mine = fetchbench.function_provider(answer, kind="answer", name="mine")
    document = fetchbench.run_workspace(tmp_path, questions=made, providers=[mine])
    assert row(document, "mine", "answer")["scores"]["full"] == 0.5
    assert fetchbench.grade_run(workspace=tmp_path) == document
    with pytest.raises(fetchbench.InputError, match='are called "mine"'):
        fetchbench.run_workspace(tmp_path, questions=made, providers=[mine, mine])
