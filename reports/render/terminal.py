"""A document's answers as text for a terminal, and as HTML for a notebook."""

import html
import textwrap
from collections.abc import Callable

from tabletop_balance.reports.document import Answer, Document

WIDTH = 100
WHAT_TO_DO = "What to do"


def short_list(document: Document, width: int = WIDTH, bold: Callable[[str], str] = str) -> str:
    """Page one. A document without findings has its main answers there."""
    if not document.findings:
        return _answers(document, lambda answer: answer.headline, width, bold)
    lines, part = [], None
    for title, finding in document.findings:
        lines += [bold(title)] * (title != part)
        lines.append(_item(finding.question, finding.answer, width, bold))
        lines += [_fill(f"  {finding.changes}", width)] * bool(finding.changes)
        lines += [_fill(f"  {WHAT_TO_DO}: {finding.advice}", width).replace(WHAT_TO_DO, bold(WHAT_TO_DO), 1)] * bool(
            finding.advice
        )
        lines += [f"    {finding.command}"] * bool(finding.command)
        part = title
    return "\n".join([*lines, *(_fill(note, width, "") for note in document.notes)])


def summary(document: Document, width: int = WIDTH) -> str:
    """Page one, and then every answer that it does not give word for word."""
    if not document.findings:
        return short_list(document, width)
    given = {(finding.question, finding.answer) for _, finding in document.findings}
    rest = _answers(document, lambda answer: (answer.question, answer.verdict) not in given, width, str)
    return f"{short_list(document, width)}\n\nEvery answer, over all styles of play\n{rest}"


def _answers(document: Document, is_wanted: Callable[[Answer], bool], width: int, bold: Callable[[str], str]) -> str:
    lines = []
    for part in document.parts:
        if answers := list(filter(is_wanted, part.answers)):
            lines += [bold(part.title), *(_item(each.question, each.verdict, width, bold) for each in answers)]
    return "\n".join(lines)


def _item(question: str, answer: str, width: int, bold: Callable[[str], str]) -> str:
    return _fill(f"- {question} {answer}", width).replace(question, bold(question), 1)


def _fill(text: str, width: int, indent: str = "  ") -> str:
    return textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False)


def notebook(document: Document) -> str:
    found = [
        (each.question, each.answer, f"{each.changes} {WHAT_TO_DO}: {each.advice} {each.command}")
        for _, each in document.findings
    ]
    answers = [(each.question, each.verdict, each.depends) for part in document.parts for each in part.answers]
    rows = (
        f'<tr><th style="text-align:left">{html.escape(question)}</th>'
        f'<td style="text-align:left">{html.escape(answer)}<br><small>{html.escape(more)}</small></td></tr>'
        for question, answer, more in found or answers
    )
    return f"<p>{html.escape(' '.join([f'{document.subtitle}.', *document.notes]))}</p><table>{''.join(rows)}</table>"
