from tests.loopback import Response
from tests.workspaces import fetch_provider, question, results, search_provider, unwrapped

KEY = "sk-practice-0123456789"
QUESTIONS = [question("price", "https://harbor.example/pricing", "$12")]


def test_presets_are_listed_with_no_workspace_and_no_key_is_shown(bench):
    env = {"EXA_API_KEY": KEY, "TAVILY_API_KEY": None}
    printed = bench("providers", env=env).stdout
    assert "EXA_API_KEY (set)" in printed
    assert "TAVILY_API_KEY\n" in printed
    assert KEY not in printed
    exa = next(p for p in bench.json("providers")["presets"] if p["name"] == "exa-search")
    assert [profile["name"] for profile in exa["profiles"]] == ["default", "fast", "best"]


def test_the_workspaces_own_providers_follow(bench, server):
    bench.write([], {"mine": search_provider(server.base, headers={"x-key": "${MINE_KEY}"})})
    (bench.root / ".env").write_text(f"MINE_KEY={KEY}\n", encoding="utf-8")
    (mine,) = bench.json("providers")["providers"]
    assert mine["keys"] == [{"name": "MINE_KEY", "is_set": True, "optional": False}]


def test_check_makes_one_call_and_shows_it_redacted(bench, server):
    hit = {"url": "https://harbor.example/", "title": "Harbor\x1b[2J", "text": f"$12 {KEY}"}
    url = server.add("/s", results(hit))
    bench.write(QUESTIONS, {"mine": search_provider(url, headers={"x-key": "${K}"})})
    printed = unwrapped(bench("providers", "check", "mine", env={"K": KEY}).stdout)
    assert [request.json for request in server.requests] == [{"query": "What about price?"}]
    for part in (f"POST {url}", "x-key: ${K}", "What about price?", "1. Harbor", "mine works."):
        assert part in printed
    assert KEY not in printed
    assert "\x1b" not in printed
    assert not (bench.root / "snapshots").exists()


def test_a_wrong_mapping_shows_the_raw_reply_and_the_path(bench, server):
    bench.write([], {"mine": search_provider(server.add("/s", {"items": [{"snippet": "$12"}]}))})
    printed = unwrapped(bench("providers", "check", "mine", "Price?", exit=1).stdout)
    assert '"snippet": "$12"' in printed
    assert 'results = "results" finds nothing' in printed


def test_a_fetched_page_is_shown_as_it_would_be_graded(bench, server):
    url = server.add("/f", {"text": "<html><body><p>It is <b>$12</b>.</p></body></html>"})
    bench.write([], {"mine": fetch_provider(url)})
    trial = bench.json("providers", "check", "mine", f"{server.base}/page")
    assert [result["text"] for result in trial["results"]] == ["It is $12."]


def test_a_checked_result_has_every_field_even_if_it_is_empty(bench, server):
    url = server.add("/s", {"results": [{"text": "$12"}]})
    bench.write([], {"mine": search_provider(url)})
    assert bench.json("providers", "check", "mine", "Price?", exit=1)["results"] == [
        {"url": "", "title": "", "text": "$12", "published": "", "reduced": False}
    ]


def test_what_stops_a_check(bench, server):
    url = server.add("/s", Response("Who?", 401))
    keyed = search_provider(url, headers={"x-key": "${NO_SUCH_KEY}"})
    bench.write([], {"keyed": keyed, "refused": search_provider(url), "f": fetch_provider(url)})
    assert "NO_SUCH_KEY is not set" in bench("providers", "check", "keyed", "a", exit=1).stdout
    assert 'Did you mean "keyed"' in bench("providers", "check", "keyd", exit=2).stderr
    assert "Give a question" in bench("providers", "check", "refused", exit=2).stderr
    assert "Give a URL" in bench("providers", "check", "f", "Price?", exit=2).stderr
    assert not server.requests
    assert "bad key" in bench("providers", "check", "refused", "a", exit=1).stdout
