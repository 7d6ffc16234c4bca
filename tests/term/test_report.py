"""The class report, from synthetic standings."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from autograder.checks.checker import Failure
from autograder.grades.answers import Answer
from autograder.grades.filing import Case
from autograder.grades.ledger import Standing
from autograder.grades.policy import Policy
from autograder.model.note import Kind
from autograder.model.result import Question, Result
from autograder.model.row import Status
from autograder.model.submission import Sender
from autograder.output.files import write_whole
from autograder.report import statistics
from autograder.report.class_report import render_report
from autograder.store.facts import Attempt
from autograder.store.folder import GradingFolder
from tests.browser import offline_page

SLIP = Failure(mistake="the ReLU is left out", section="“The recurrence” in a chapter")


def standing(student, scores, *, assignment="one", name="", note="", flagged=False):
    """Each question is worth 2; None awaits a mark. With no scores, the file was unreadable."""
    questions = [
        Question(
            notebook="n",
            id=f"q{n}",
            title=f"Question {n}",
            points=2,
            score=score,
            failure=SLIP._replace(call=f"f({n})") if score == 0 else None,
        )
        for n, score in enumerate(scores)
    ]
    attempt = Attempt(assignment=assignment, sender=Sender(id=student), folder="", work="")
    result = (
        Result(notebooks=["n"], questions=questions)
        if scores
        else Result(problem=Status.UNREADABLE)
    )
    answers = [Answer(attempt, question, {}) for question in questions]
    notes = [Kind.WORDED.note(text=note, flag=flagged)]
    return Standing(
        Case(student, name, assignment, (attempt,)), result, 2 * len(scores), answers, notes
    )


def show(page, tmp_path, standings):
    folder = GradingFolder(tmp_path)
    write_whole(folder.report, render_report(folder, standings, Policy()).encode())
    page.goto(folder.report.as_uri())


def test_discrimination_leaves_out_the_question_itself_and_half_marked_ones():
    table = np.array([[2, 2, 2], [2, 2, 0], [2, 0, 1], [0, 0, 0], [0, 2, 0], [2, 2, 2]])
    written = [2, None, None, None, 0, None]
    rows = zip(table.tolist(), written, strict=True)
    figures = statistics.question_figures([standing("s", [*row, last]) for row, last in rows])
    for column, found in zip(table.T, figures, strict=False):
        rest = table.sum(axis=1) - column
        assert found.discrimination == pytest.approx(np.corrcoef(column, rest)[0, 1])
        assert found.pass_rate == pytest.approx(np.mean(column == 2))
    assert figures[3][1:] == (2, 0.5, 1, None)


def test_a_question_that_does_not_vary_has_no_discrimination():
    assert statistics.discrimination([0.1] * 7, range(7)) is None
    assert statistics.discrimination(range(6), [0.1 + 0.2, 0.3] * 3) is None


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 500)), st.floats(0, 400))
def test_every_score_is_in_exactly_one_of_a_few_bars(scores, max_score):
    bars = statistics.distribution(scores, max_score)
    assert len(bars) <= 21
    assert sum(bar.students for bar in bars) == len(scores)
    assert all(bar.students == sum(bar.start <= s < bar.end for s in scores) for bar in bars)


def test_a_mistake_counts_once_a_student_and_not_once_it_is_overridden():
    forgiven = standing("c", [0, 2])
    forgiven.answers[0] = replace(forgiven.answers[0], given=2)
    everyone = [standing("a", [0, 0]), standing("b", [2, 0]), forgiven]
    assert statistics.common_mistakes(everyone) == [(SLIP, [each.row for each in everyone[:2]])]


def test_what_needs_attention_comes_first(page, tmp_path):
    backwards = [standing(f"s{n}", [n % 2 * 2] * 3 + [2 - n % 2 * 2, 0]) for n in range(6)]
    others = [
        standing("lost", [], assignment="unknown", note="It was cut short."),
        standing("odd", [2, None], assignment="two", note="a guess.", flagged=True),
    ]
    show(page, tmp_path, backwards + others)
    first = page.locator("main section").first
    for words in [
        "lost, unknown: It was cut short.",
        "odd, two: Check: a guess.",
        "Question 3: Students who did better on the rest did worse on it.",
        "Question 4: Nobody passed it.",
        "1 submission to mark in two",
    ]:
        expect(first).to_contain_text(words)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_count(3)
    expect(page.locator("#assignment-1")).to_contain_text(SLIP.section)


def test_students_text_is_inert_and_links_lead_to_their_feedback(page, tmp_path):
    markup = '"></a></script><img src=x onerror="window.ran = true">'
    ids = ["学生", "طالب", "a b#c?d%41", "o'brien&co", "javascript:1"]
    for student in ids:
        text = f"<meta charset=utf-8>{student}"
        write_whole(GradingFolder(tmp_path).feedback(student, "one"), text.encode())
    show(page, tmp_path, [standing(s, [2], name=markup, note=markup, flagged=True) for s in ids])
    expect(page.locator("img")).to_have_count(0)
    for number, student in enumerate(ids):
        link = page.locator(".students tbody td:first-child a").nth(number)
        expect(link).to_have_text(markup)
        link.click()
        expect(page.locator("body")).to_have_text(student)
        page.go_back()


def test_two_thousand_students_can_be_sorted_and_searched_on_a_phone(browser, tmp_path):
    marks = np.random.default_rng(0).integers(0, 3, (2000, 10)).tolist()
    everyone = [standing(f"s{n}", row) for n, row in enumerate(marks)]
    everyone.append(standing("lost", [], name="Synthetic" * 20))
    with offline_page(browser, viewport={"width": 375, "height": 700}) as page:
        show(page, tmp_path, everyone)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        totals = sorted(map(sum, marks))
        for order in (["–", *totals], [*totals[::-1], "–"]):
            page.locator(".students th.number button").click()
            cells = "[...document.querySelectorAll('[data-score]')].map(c => c.textContent)"
            assert page.evaluate(cells) == list(map(str, order[:200]))
        page.locator(".more").click()
        assert page.evaluate(cells) == list(map(str, order[:400]))
        page.locator("input").fill("S1999")
        expect(page.locator(".students tbody td:first-child a")).to_have_text(["s1999"])
        expect(page.locator("output")).to_have_text("1 of 2001")
