"""A document as HTML. Its words are plain markup, which reads without scripts; the browser draws its charts."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from tabletop_balance.analysis.results.ownership import signed
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports.document import (
    WHAT_TO_DO,
    Bars,
    Bullets,
    Chart,
    Code,
    Document,
    Dots,
    Finding,
    Part,
    Printed,
    Scatter,
    Subheading,
    TextTable,
    tones_of,
)
from tabletop_balance.reports.paths import for_a_publisher, without_paths
from tabletop_balance.reports.render.html_rates import explorer
from tabletop_balance.reports.render.html_shell import ASSETS, page, to_json
from tabletop_balance.reports.wording import joined


def render(document: Document, tables: Sequence[SettingResult] = ()) -> bytes:
    """One file that needs nothing else. `tables` are the settings that its sliders move over."""
    links = _each("li", (f'<a href="#part-{at}">{escape(part.title)}</a>' for at, part in enumerate(document.parts)))
    subtitle = f"{document.title} · " * bool(document.page_one) + document.subtitle
    body = (
        f'<header class="cover"><h1>{escape(document.heading)}</h1><p>{escape(subtitle)}</p>'
        f'<nav aria-label="Contents"><ul>{links}</ul></nav></header>'
        '<main class="report"><noscript><p class="notice">The charts need JavaScript, which is switched off.</p>'
        f"</noscript>{markup(document, tables)}</main>"
    )
    return signed(page(document.heading, body, [ASSETS / "report.js"]))


def markup(document: Document, tables: Sequence[SettingResult] = ()) -> str:
    """As in the PDF, the findings or every part's answers come before any evidence."""
    played = [[table for table in tables if table.game.title == part.title] for part in document.parts]
    files, document = document.files, without_paths(document, document.files)
    openings = [
        _sliders(own, files) + ("" if document.findings else answers(part))
        for part, own in zip(document.parts, played, strict=True)
    ]
    front, back = [_decision(document)] if document.findings else [], []
    for at, (part, opening) in enumerate(zip(document.parts, openings, strict=True)):
        title, anchor = escape(part.title), f' id="part-{at}"'
        if opening:
            front.append(f'<section class="part"{anchor}><h2>{title}</h2>{opening}</section>')
            title, anchor = f"{title} <small>The evidence</small>", ""
        sections = (f"<h3>{escape(each.title)}</h3>{''.join(map(_block, each.printed))}" for each in part.sections)
        back.append(f'<section class="part evidence"{anchor}><h2>{title}</h2>{_each("section", sections)}</section>')
    return "\n".join([*front, *back])


def answers(part: Part) -> str:
    cards = "".join(
        _card(Finding(each.question, each.answer, joined(each.changes, each.caveat, each.details)))
        for each in part.findings
    )
    return f'<div class="findings">{cards}</div>' if cards else ""


def _card(finding: Finding) -> str:
    words = f"<h3>{escape(finding.question)}</h3><p>{escape(finding.answer)}</p>{_caption(finding.changes)}"
    if finding.advice:
        words += f'<p class="advice"><strong>{WHAT_TO_DO}</strong> {escape(finding.advice)}</p>'
    picture = _plot(Chart("", finding.picture.axis, finding.picture)) if finding.picture else ""
    return f'<article class="finding"><div>{words}</div>{picture}</article>'


def _decision(document: Document) -> str:
    games, notes = for_a_publisher(document)
    told = ""
    for part, findings in games:
        facts = "".join(f"<dt>{label}</dt><dd>{escape(words)}</dd>" for label, words in part.facts)
        told += f"<h2>{escape(part.title) if len(games) > 1 else 'Findings'}</h2>"
        told += f'<dl class="facts card">{facts}</dl>' * bool(facts)
        told += f'<div class="findings">{"".join(map(_card, findings))}</div>'
    return f'<section class="part">{told}{_caption(notes)}</section>'


def _sliders(tables: Sequence[SettingResult], files: Mapping[str, str]) -> str:
    if not tables:
        return ""
    return f'<div class="explorer card" data-explorer={_data(without_paths(explorer(tables), files))}></div>'


def _block(block: Printed) -> str:
    match block:
        case str():
            return f"<p>{escape(block)}</p>"
        case Subheading():
            return f"<h4>{escape(block.text)}</h4>"
        case Code():
            return f'<pre tabindex="0">{escape(block.text)}</pre>'
        case Bullets():
            return f"<ul>{_each('li', map(escape, block.items))}</ul>"
        case TextTable():
            return _table(block)
        case Chart():
            title = f"<figcaption>{escape(block.title)}</figcaption>"
            return f'<figure class="card">{title}{_plot(block)}{_caption(block.caption)}</figure>'


def _plot(chart: Chart) -> str:
    data = {"kind": type(chart.plot).__name__, "title": chart.title, **vars(chart.plot)}
    if isinstance(chart.plot, Dots | Scatter):
        data["tones"] = tones_of(chart.plot.points)
    if isinstance(chart.plot, Bars):
        data["step"] = chart.plot.step
    return f'<div class="plot" data-plot={_data(data)}></div>'


def _table(table: TextTable) -> str:
    numeric = [' class="number"' * each for each in table.numeric]

    def cells(tag: str, row: Sequence[str]) -> str:
        """A narrow screen shows each cell under its own label."""
        return "".join(
            f'<{tag}{kind} data-label="{escape(label)}">{escape(cell)}</{tag}>'
            for cell, kind, label in zip(row, numeric, table.header, strict=True)
        )

    head, body = cells("th", table.header), _each("tr", (cells("td", row) for row in table.rows))
    grid = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="scrolls" tabindex="0">{grid}</div>{_caption(table.caption)}'


def _caption(text: str) -> str:
    return f'<p class="quiet">{escape(text)}</p>' if text else ""


def _each(tag: str, contents: Iterable[str]) -> str:
    return "".join(f"<{tag}>{content}</{tag}>" for content in contents)


def _data(value: object) -> str:
    """In single quotes, which spares escaping JSON's many double ones."""
    return "'" + escape(to_json(value), quote=False).replace("'", "&#39;") + "'"
