"""A document's answers as text for a terminal, and as HTML for a notebook."""

import html
import textwrap
from collections.abc import Callable

from tabletop_balance.reports.document import Document

WIDTH = 100


def summary(document: Document, width: int = WIDTH, bold: Callable[[str], str] = str) -> str:
    wrapper = textwrap.TextWrapper(width, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)
    lines = []
    for part in document.parts:
        if answers := [answer for answer in part.answers if answer.headline]:
            lines.append(bold(part.title))
            for answer in answers:
                text = wrapper.fill(f"- {answer.question} {answer.verdict}")
                lines.append(text.replace(answer.question, bold(answer.question), 1))
    return "\n".join(lines)


def notebook(document: Document) -> str:
    rows = (
        f'<tr><th style="text-align:left">{html.escape(answer.question)}</th>'
        f'<td style="text-align:left">{html.escape(answer.verdict)}<br>'
        f"<small>{html.escape(answer.depends)}</small></td></tr>"
        for part in document.parts
        for answer in part.answers
    )
    return f"<p>{html.escape(document.subtitle)}</p><table>{''.join(rows)}</table>"
