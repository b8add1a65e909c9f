"""A scripted stand-in for a model, speaking the chat API. It is no model, and measures none.

Given a search tool, it searches and quotes the sentences that share most words with the question.
Without one, it quotes what it "remembers": the start of a page in last year's crawl.
"""

import json
import re
from typing import Any

from fetchbench.providers.local.index import SearchEngine

_RESULT = re.compile(r"^URL: (\S+)\n(.*?)(?=\n\n---\n\n|\Z)", re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_SENTENCES_QUOTED = 3
_WORTH_OF_A_FIGURE = 3
_WORDS_TO_SATISFY = 3
_CHARS_IN_A_TOKEN = 4


def complete(memory: SearchEngine, request: Any) -> object:
    messages = request["messages"]
    question = next(message["content"] for message in messages if message["role"] == "user")
    results = [message["content"] for message in messages if message["role"] == "tool"]
    pages = [page for text in results for page in _RESULT.findall(text)]
    if "tools" not in request and not results:
        recalled = memory.search(question, count=1, snippet_chars=200, titles_only=True)
        pages = [("", hit["text"]) for hit in recalled]
    shared, urls, quote = _best_quote(question, pages)
    message: dict[str, object] = {"content": f"{urls}\n<answer>{quote}</answer>"}
    if "tools" in request and shared < _WORDS_TO_SATISFY and len(results) < len(_queries(question)):
        arguments = json.dumps({"query": _queries(question)[len(results)]})
        function = {"name": "search", "arguments": arguments}
        call = {"id": f"call-{len(results)}", "type": "function", "function": function}
        message = {"content": None, "tool_calls": [call]}
    read, written = (len(json.dumps(part)) // _CHARS_IN_A_TOKEN for part in (messages, message))
    return {
        "choices": [{"message": {"role": "assistant"} | message}],
        "usage": {"prompt_tokens": read, "completion_tokens": written},
    }


def _queries(question: str) -> list[str]:
    words = question.rstrip("?").split()
    return [question, " ".join(words[len(words) // 2 :]), " ".join(words[: len(words) // 2])]


def _best_quote(question: str, pages: list[tuple[str, str]]) -> tuple[int, str, str]:
    """How many words it shares with the question, its pages, and the quote."""
    asked = _stems(question)
    sentences = {part: url for url, text in pages for part in _SENTENCE_END.split(text)}

    def merit(sentence: str) -> int:
        return len(asked & _stems(sentence)) + _WORTH_OF_A_FIGURE * any(map(str.isdigit, sentence))

    best = sorted(sentences, key=merit, reverse=True)[:_SENTENCES_QUOTED]
    quote, urls = " ".join(best), dict.fromkeys(sentences[sentence] for sentence in best)
    return len(asked & _stems(quote)), " ".join(urls), quote or "I could not find this."


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())}
