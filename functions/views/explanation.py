"""An explanation as one HTML file in which nothing from the page can run or load."""

from collections import Counter
from html import escape

from functions.model.explanation import Verdict

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Extraction of {url}</title>
<style>
body {{ font: 14px/1.4 system-ui, sans-serif; margin: 2rem; color: #1c2024 }}
h1 {{ font-size: 1.2rem; overflow-wrap: anywhere }}
label {{ margin-right: 1.5rem }}
table {{ border-collapse: collapse; width: 100%; margin-top: 1rem }}
th, td {{ padding: .25rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #e4e7eb }}
td:nth-child(-n+3) {{ white-space: nowrap }}
td:nth-child(4) {{ width: 55%; overflow-wrap: anywhere }}
td:last-child {{ font: 12px monospace; color: #667 }}
.kept {{ background: #eaf7ed }} .dropped {{ color: #667 }} .hidden {{ background: #fdf0e3 }}
#kept:not(:checked) ~ table .kept, #dropped:not(:checked) ~ table .dropped,
#hidden:not(:checked) ~ table .hidden {{ display: none }}
</style>
<h1>Extraction of {url}</h1>
<p>The score is the model's probability that a text is main content. Any other reason names the rule that overruled it.
{filters}
<table><tr><th>Fate<th>Score<th>Reason<th>Text<th>Place
{rows}
</table>
"""


def render_explanation(url: str, verdicts: list[Verdict]) -> str:
    counts = Counter(verdict.fate for verdict in verdicts)
    filters = "".join(
        f'<input type="checkbox" id="{fate}" checked><label for="{fate}">{counts[fate]} {fate}</label>'
        for fate in ("kept", "dropped", "hidden")
    )
    rows = [
        f'<tr class="{fate}"><td>{fate}<td>{"" if score is None else f"{score:.2f}"}<td>{reason}'
        f'<td dir="auto">{escape(text)}<td>{escape(place)}'
        for fate, score, reason, place, text in verdicts
    ]
    return _PAGE.format(url=escape(url), filters=f"</p>{filters}", rows="\n".join(rows))
