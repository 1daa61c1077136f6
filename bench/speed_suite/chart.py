"""Draws the headline ratios as bars on a logarithmic scale, in colours that read on white and on black."""

import math
from html import escape
from pathlib import Path

from .results import Figure, rounded

WIDTH, LEFT, RIGHT = 720, 330, 60
TOP, ROW, BAR, BOTTOM = 34, 28, 16, 26
# Each has a contrast of about 4 to 1 with both white and near-black.
TEXT, FILL = "#747d88", "#2f7de1"


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{content}</text>'


def write(path: Path, figures: list[Figure]) -> None:
    bars = sorted((figure.bar for figure in figures if figure.bar), key=lambda bar: -bar[2])
    if not bars:
        return
    decades = max(1.0, math.log10(bars[0][2]))
    height = TOP + ROW * len(bars) + BOTTOM

    def x_of(ratio: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * max(0, math.log10(ratio)) / decades

    parts = [text(LEFT, 18, "Times as fast as the peer (log scale)", 'font-weight="600"')]
    for mark in (10**power for power in range(int(decades) + 1)):
        parts.append(f'<path d="M{x_of(mark):.0f} {TOP - 4}V{height - BOTTOM}" stroke="{TEXT}" opacity=".3"/>')
        parts.append(text(x_of(mark), height - 9, f"{mark:,}×", 'text-anchor="middle" font-size="11"'))
    for row, (label, peer, ratio) in enumerate(bars):
        top = TOP + ROW * row + (ROW - BAR) // 2
        name = f'<tspan font-weight="600">{escape(label)}</tspan> vs {escape(peer)}'
        parts.append(text(LEFT - 10, top + 13, name, 'text-anchor="end"'))
        parts.append(f'<rect x="{LEFT}" y="{top}" width="{x_of(ratio) - LEFT:.0f}" height="{BAR}" fill="{FILL}"/>')
        parts.append(text(x_of(ratio) + 6, top + 13, f"{rounded(ratio)}×", f'font-weight="600" fill="{FILL}"'))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" '
        f'role="img" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" fill="{TEXT}">'
    )
    path.write_text("\n".join([opening, "<title>Docent's speed beside its peers</title>", *parts, "</svg>\n"]))
