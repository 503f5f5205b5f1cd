"""A report as one page that loads nothing and runs nothing. A spec's SVG is shown as an image."""

from __future__ import annotations

import base64
import html
from collections.abc import Iterator

from ruleproof.driver.judging import Judged, Standing, exit_status
from ruleproof.driver.session import Report
from ruleproof.escaping import printable
from ruleproof.report.as_text import KNOWN, details, exploration_lines, summary, title
from ruleproof.verdicts import Picture

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Ruleproof report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
</style>
<h1>Ruleproof report</h1>"""
_STYLE = """<style>
.ruleproof details { border-top: 1px solid #8884; padding: .4rem 0 }
.ruleproof summary { cursor: pointer; overflow-wrap: anywhere }
.ruleproof b { display: inline-block; min-width: 7rem }
.ruleproof small, .ruleproof figcaption { opacity: .7 }
.ruleproof pre { background: #8881; padding: .6rem; overflow-x: auto }
.ruleproof .passed b { color: #1a7f37 } .ruleproof .failed b { color: #c1272d }
.ruleproof .short b { color: #8a6100 }
.ruleproof .trace { display: flex; flex-wrap: wrap; gap: 1rem }
.ruleproof figure { margin: 0 } .ruleproof img { width: 15rem; max-width: 100% }
</style>"""
_ORDER = (Standing.FAILED, Standing.SHORT, Standing.PASSED)
_MARKS = {Standing.PASSED: "✓", Standing.FAILED: "✗", Standing.SHORT: "?"}


def _text(text: str) -> str:
    return html.escape(printable(text))


def _figure(picture: Picture) -> str:
    shown = f"<pre>{_text(picture.drawing)}</pre>"
    if picture.is_svg:
        data = base64.b64encode(picture.drawing.encode(errors="replace")).decode()
        shown = f'<img alt="{_text(picture.caption)}" src="data:image/svg+xml;base64,{data}">'
    return f"<figure><figcaption>{_text(picture.caption)}</figcaption>{shown}</figure>"


def _entry(judged: Judged, is_open: bool) -> Iterator[str]:
    result, standing = judged.result, judged.standing
    style, mark = ("short", "~") if judged.known else (standing.name.lower(), _MARKS[standing])
    yield f'<details class="{style}"{" open" * is_open}>'
    place = f"<small>{_text(result.file)}:{result.line}{f', {KNOWN}' * bool(judged.known)}</small>"
    yield f"<summary><b>{mark} {result.verdict}</b> {_text(title(result))} {place}</summary>"
    lines = "\n".join([f"{result.kind}, by {result.engine}, in {result.seconds:.1f} s", *details(judged)])
    yield f"<pre>{_text(lines)}</pre>"
    if result.counterexample is not None and result.counterexample.pictures:
        yield f'<div class="trace">{"".join(map(_figure, result.counterexample.pictures))}</div>'
    yield "</details>"


def as_html(report: Report) -> str:
    return "\n".join([_HEAD, as_fragment(report), "</html>"]).encode("ascii", "xmlcharrefreplace").decode()


def as_fragment(report: Report) -> str:
    """Returns HTML that can be put in any page. The results that do not pass come first."""
    # A notebook would otherwise take the text between two dollar signs for a formula.
    parts = [_STYLE, '<div class="ruleproof tex2jax_ignore mathjax_ignore">']
    parts += [f"<p>{_text(line)}</p>" for line in summary(report).plain.strip().splitlines()]
    worst = exit_status(report.results)
    for judged in sorted(report.results, key=lambda each: _ORDER.index(each.standing)):
        is_news = judged.standing is worst and (worst is not Standing.PASSED or len(report.results) == 1)
        parts += _entry(judged, is_news or bool(judged.result.warnings))
    if searches := "\n".join(line for each in report.explorations for line in exploration_lines(each)):
        parts += ["<h2>Searches</h2>", f"<pre>{_text(searches)}</pre>"]
    return "\n".join([*parts, "</div>"])
