"""A document's answers as text for a terminal, and as HTML for a notebook."""

import html
import textwrap
from collections.abc import Callable

from tabletop_balance.reports.document import WHAT_TO_DO, Document, Finding
from tabletop_balance.reports.wording import joined

WIDTH = 100


def short_list(document: Document, width: int = WIDTH, bold: Callable[[str], str] = str) -> str:
    """A line and a cure for each finding of page one. A document that picks none for it gives all its answers."""
    if not document.findings:
        return _every(document, lambda finding: joined(finding.answer, finding.caveat, finding.details), width, bold)
    lines, part = [], None
    for title, finding in document.findings:
        lines += [bold(title)] * (title != part)
        lines.append(_item(finding.question, finding.answer, width, bold))
        lines.append(_fill(f"  {WHAT_TO_DO}: {finding.advice}", width).replace(WHAT_TO_DO, bold(WHAT_TO_DO), 1))
        lines += [f"    {finding.command}"] * bool(finding.command)
        part = title
    return "\n".join([*lines, *(_fill(note, width, "") for note in document.notes)])


def summary(document: Document, width: int = WIDTH) -> str:
    """The short list, and then every finding of which it has not said all."""
    if not document.findings:
        return short_list(document, width)
    rest = _every(document, _in_detail, width, str)
    return f"{short_list(document, width)}\n\nIn more detail\n{rest}"


def _in_detail(finding: Finding) -> str:
    if finding.is_on_page_one:  # The notes have given its caveat.
        return (rest := joined(finding.changes, finding.details)) and f"{finding.answer} {rest}"
    return joined(finding.answer, finding.changes, finding.caveat, finding.details)


def _every(document: Document, text_of: Callable[[Finding], str], width: int, bold: Callable[[str], str]) -> str:
    lines = []
    for part in document.parts:
        if items := [_item(each.question, text, width, bold) for each in part.findings if (text := text_of(each))]:
            lines += [bold(part.title), *items]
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
    answers = [(each.question, each.answer, each.changes) for part in document.parts for each in part.findings]
    rows = (
        f'<tr><th style="text-align:left">{html.escape(question)}</th>'
        f'<td style="text-align:left">{html.escape(answer)}<br><small>{html.escape(more)}</small></td></tr>'
        for question, answer, more in found or answers
    )
    return f"<p>{html.escape(' '.join([f'{document.subtitle}.', *document.notes]))}</p><table>{''.join(rows)}</table>"
