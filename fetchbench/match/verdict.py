"""Does a question's source still say what the key says?"""

from collections.abc import Sequence
from datetime import date

from fetchbench.match import Haystack
from fetchbench.model import Question, Reading, Verdict


def judge(question: Question, readings: Sequence[Reading], today: date) -> Verdict:
    if question.skip:
        return Verdict(question.id, "skipped", detail=question.skip)
    if question.derived or not question.source:
        return Verdict(question.id, "unverified")
    for reading in readings:
        if reading.problem:
            manual = question.manual and (today - question.manual).days <= 90
            return Verdict(question.id, "manual" if manual else "unreadable", reading.problem)
    page = Haystack("\n\n".join(reading.document.text for reading in readings), reduced=True)
    if missing := tuple(str(fact) for fact in question.facts if not page.find(fact)):
        return Verdict(question.id, "failed", missing=missing)
    exact = question.quote and all(passage in page.text for passage in question.quote)
    return Verdict(question.id, "exact" if exact else "facts")
