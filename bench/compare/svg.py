"""What the plots share: axes, text, and an SVG page that suits light and dark surroundings."""

import math
from collections.abc import Callable
from typing import NamedTuple
from xml.sax.saxutils import escape

STYLE = """
  svg { font: 13px system-ui, sans-serif; color: #59636e }
  rect { fill: #fff } .grid { stroke: #e3e6ec } .side0 { color: #2f63d8 } .side1 { color: #b8520a }
  text, circle { fill: currentColor } .title { font-size: 14px; font-weight: 600 }
  polyline { fill: none; stroke: currentColor; stroke-width: 2.2; stroke-linejoin: round }
  .dashed { stroke-width: 1.5; stroke-dasharray: 6 4 } .faint { opacity: 0.4 }
  @media (prefers-color-scheme: dark) {
    svg { color: #a4adbb } rect { fill: #11151c } .grid { stroke: #2a303d }
    .side0 { color: #74a2ff } .side1 { color: #ffa45c }
  }
"""


class Axis(NamedTuple):
    ticks: list[float]
    spacing: Callable[[float], float]

    def share(self, value: float) -> float:
        low, high = self.spacing(self.ticks[0]), self.spacing(self.ticks[-1])
        return (self.spacing(value) - low) / (high - low) if high > low else 0.5


class Panel(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    across: Axis
    up: Axis

    def at(self, across: float, up: float) -> tuple[float, float]:
        x = self.left + self.across.share(across) * self.width
        return round(x, 1), round(self.top + (1 - self.up.share(up)) * self.height, 1)

    def frame(self, title: str, caption: str) -> list[str]:
        """The title says what goes up, and the caption what goes across."""
        bottom = self.top + self.height
        parts = [f'<text class="title" x="{self.left}" y="{self.top - 20}">{escape(title)}</text>']
        parts.append(text(self.left + self.width / 2, bottom + 40, "middle", caption))
        for tick in self.across.ticks:
            x = self.at(tick, self.up.ticks[0])[0]
            parts.append(text(x, bottom + 20, "middle", f"{tick:g}"))
        for tick in self.up.ticks:
            y = self.at(self.across.ticks[0], tick)[1]
            parts.append(f'<path class="grid" d="M{self.left} {y}h{self.width}"/>')
            parts.append(text(self.left - 10, y + 4, "end", f"{tick:g}"))
        return parts


def linear_axis(most: float) -> Axis:
    power = 10.0 ** math.floor(math.log10(most / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if 7 * power * factor >= most)
    return Axis([step * i for i in range(math.ceil(most / step) + 1)], float)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def line(kind: str, points: list[tuple[float, float]]) -> str:
    path = " ".join(f"{x},{y}" for x, y in points)
    return f'<polyline class="{kind}" points="{path}"/>'


def page(width: int, height: int, parts: list[str]) -> str:
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
    ground = f'<style>{STYLE}</style><rect width="100%" height="100%" rx="10"/>'
    return "\n".join([start, ground, *parts, "</svg>\n"])
