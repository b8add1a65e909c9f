"""Opening a run from Python: its cells, a data frame of them, and its report."""

import pandas
import pytest

import fetchbench
from fetchbench import FactSpan, ResultText
from tests.workspaces import question, results, search_provider


@pytest.fixture
def run(bench, server):
    source = server.add("/source", "<p>Plans: alpha or bravo</p>")
    reply = results({"url": source, "title": "Plans", "text": "Only **alpha**"})
    provider = search_provider(server.add("/search", reply), price=0.01)
    bench.write([question("plans", source, "alpha", "bravo")], {"a": provider})("run")
    return fetchbench.open_run(workspace=bench.root)


def test_a_cell_holds_results_scores_spans_and_cost(run, server):
    [cell] = run.cells()
    assert (cell.board, cell.provider, cell.question) == ("search", "a", "What about plans?")
    assert cell.results == (ResultText(cell.results[0].url, "Plans", "Only **alpha**"),)
    assert cell.results[0].url.endswith("/source")
    assert (cell.scores["fact@5"], cell.scores["top1"], cell.cost) == (0.5, 1, 0.01)
    assert cell.missing == ("bravo",)
    assert cell.spans == (
        FactSpan("alpha", "reply", 0, 14, 19, "alpha"),  # after the title and "Only **"
        FactSpan("alpha", "page", 0, 7, 12, "alpha"),
        FactSpan("bravo", "page", 0, 16, 21, "bravo"),
    )


def test_cells_go_into_pandas(run):
    assert pandas.DataFrame(run.cells())["id"].tolist() == ["plans"]
    assert pandas.DataFrame(run.records()).groupby("provider")["fact@5"].mean()["a"] == 0.5


def test_the_summary_and_the_report_are_those_of_the_commands(run, bench, tmp_path):
    assert run.summary() == bench.json("grade")
    written = fetchbench.write_report(run, tmp_path / "board.md")
    assert written.read_text(encoding="utf-8") == bench("report", "--format", "md").stdout
    assert fetchbench.write_report(workspace=bench.root) == bench.root / f"reports/{run.id}.html"
    with pytest.raises(fetchbench.InputError, match="Choose from: html"):
        fetchbench.write_report(run, format="pdf")


def test_no_is_not_taken_for_yes(run, tmp_path):
    with pytest.raises(fetchbench.InputError, match="`public` must be True or False"):
        fetchbench.write_report(run, tmp_path / "board.md", public="no")


def test_a_folder_that_cannot_be_made_is_named(run, bench):
    with pytest.raises(fetchbench.InputError, match="again cannot be written"):
        fetchbench.workspace_from_run(run.id, bench.root / "bench.toml/again", workspace=bench.root)


def test_a_key_may_be_a_folder(run, bench):
    regraded = fetchbench.grade_run(workspace=bench.root, keys=bench.root / "keys")
    assert regraded["boards"] == run.summary()["boards"]
    with pytest.raises(fetchbench.InputError, match="has no key in it"):
        fetchbench.grade_run(workspace=bench.root, keys=bench.root / "snapshots")
