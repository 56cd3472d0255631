"""Draws throughput and latency against clients."""

import math
from collections.abc import Callable
from typing import NamedTuple

from bench.compare import svg

WIDTH, HEIGHT = 880, 340
TOP, PANEL_WIDTH, PANEL_HEIGHT = 50, 350, 210


class Level(NamedTuple):
    clients: int
    speed: float
    p50_ms: float
    p95_ms: float


Sides = dict[str, list[Level]]
Curves = dict[str, Callable[[Level], float]]


def plot(sides: Sides) -> str:
    levels = [level for side in sides.values() for level in side]
    speed_axis = svg.linear_axis(max(level.speed for level in levels))
    first = math.floor(math.log10(min(level.p50_ms for level in levels) / 1000))
    last = math.ceil(math.log10(max(level.p95_ms for level in levels) / 1000))
    latency_axis = svg.Axis([10.0**power for power in range(first, last + 1)], math.log)
    speeds: Curves = {"solid": lambda level: level.speed}
    latencies: Curves = {
        "solid": lambda level: level.p95_ms / 1000,
        "dashed": lambda level: level.p50_ms / 1000,
    }
    parts = [
        *_panel(60, "Seconds of audio in a second", sides, speed_axis, speeds),
        *_panel(500, "Latency in seconds: p95, and p50 dashed", sides, latency_axis, latencies),
    ]
    for index, name in enumerate(sides):
        place = f'x="{340 + 90 * index}" y="{HEIGHT - 16}"'
        parts.append(f'<text class="side{index}" {place}>&#9679; {name}</text>')
    return svg.page(WIDTH, HEIGHT, parts)


def _panel(left: int, title: str, sides: Sides, up: svg.Axis, curves: Curves) -> list[str]:
    counts = {float(level.clients) for side in sides.values() for level in side}
    panel = svg.Panel(left, TOP, PANEL_WIDTH, PANEL_HEIGHT, svg.Axis(sorted(counts), math.log), up)
    parts = panel.frame(title, "clients")
    for index, side in enumerate(sides.values()):
        parts.append(f'<g class="side{index}">')
        for kind, value in curves.items():
            points = [panel.at(level.clients, value(level)) for level in sorted(side)]
            parts.append(svg.line(kind, points))
            parts += [f'<circle cx="{x}" cy="{y}" r="3"/>' for x, y in points]
        parts.append("</g>")
    return parts
