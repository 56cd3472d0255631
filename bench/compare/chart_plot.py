"""Draws word errors against speed, with a named point for each program and model."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from bench.compare import svg

WIDTH, HEIGHT = 880, 460
RADIUS = 6
LETTER_WIDTH, LINE_HEIGHT = 7.2, 15  # Enough for the widest of the usual fonts.
# Where a name may stand, best first: to the right, left, above, below, and then the corners.
SIDES = (1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)

Place = tuple[float, float]


class Point(NamedTuple):
    program: str
    model: str
    speed: float
    error_percent: float


class Box(NamedTuple):
    """By its middle."""

    x: float
    y: float
    width: float
    height: float

    def overlap(self, other: "Box") -> float:
        across = (self.width + other.width) / 2 - abs(self.x - other.x)
        up = (self.height + other.height) / 2 - abs(self.y - other.y)
        return max(across, 0) * max(up, 0)


def plot(points: list[Point], note: str) -> str:
    speeds = _speed_axis([point.speed for point in points])
    errors = svg.linear_axis(max(1, *(1.1 * point.error_percent for point in points)))
    least = min(point.error_percent for point in points)
    lowest = max(tick for tick in errors.ticks if tick <= 0.9 * least)
    errors = errors._replace(ticks=[tick for tick in errors.ticks if tick >= lowest])
    panel = svg.Panel(60, 50, WIDTH - 100, HEIGHT - 140, speeds, errors)
    places = {point: panel.at(point.speed, point.error_percent) for point in points}
    caption = "Seconds of audio in a second, on a log scale: further right is faster"
    parts = panel.frame("Word errors (%): lower is better", caption)
    parts.append(svg.text(WIDTH / 2, HEIGHT - 18, "middle", note))
    lines = [(places[peer], places[ours]) for peer, ours in _with_fastest_peers(points)]
    parts += [svg.line("dashed faint", list(ends)) for ends in lines]
    for point, box in name_boxes(places, lines).items():
        (x, y), top = places[point], box.y - LINE_HEIGHT + 11
        anchor = "start" if box.x > x else "end" if box.x < x else "middle"
        edge = box.x + {"start": -1, "middle": 0, "end": 1}[anchor] * box.width / 2
        parts += [
            f'<g class="side{int(point.program != "Troupe")}">',
            f'<circle cx="{x}" cy="{y}" r="{RADIUS}"/>',
            f'<g font-weight="600">{svg.text(edge, top, anchor, point.program)}</g>',
            svg.text(edge, top + LINE_HEIGHT, anchor, point.model),
            "</g>",
        ]
    return svg.page(WIDTH, HEIGHT, parts)


def _with_fastest_peers(points: list[Point]) -> Iterator[tuple[Point, Point]]:
    for ours in (point for point in points if point.program == "Troupe"):
        if peers := [each for each in points if each.model == ours.model and each != ours]:
            yield max(peers, key=lambda peer: peer.speed), ours


def _speed_axis(speeds: list[float]) -> svg.Axis:
    steps = [factor * 10.0**power for power in range(-3, 6) for factor in (1, 2, 5)]
    first = max(step for step in steps if step <= min(speeds) / 1.1)
    last = min(step for step in steps if step >= max(speeds) * 1.1)
    return svg.Axis([step for step in steps if first <= step <= last], math.log)


def name_boxes(places: dict[Point, Place], lines: list[tuple[Place, Place]]) -> dict[Point, Box]:
    """Each name goes where it covers least of the points, the lines and the names before it."""
    taken = [Box(x, y, 4 * RADIUS, 2 * RADIUS) for x, y in places.values()]
    for (x, y), (to_x, to_y) in lines:
        taken += [Box(x + (to_x - x) * n / 50, y + (to_y - y) * n / 50, 4, 4) for n in range(50)]
    taken += [Box(x, HEIGHT / 2, 120, 2 * HEIGHT) for x in (0, WIDTH + 56)]  # The margins.
    boxes = {}
    for point, (x, y) in sorted(places.items(), key=lambda item: item[1], reverse=True):
        width, height = LETTER_WIDTH * max(len(point.program), len(point.model)), 2 * LINE_HEIGHT
        reach = width / 2 + 2 * RADIUS, height / 2 + 2.5 * RADIUS
        choices = [Box(x + to * reach[0], y + down * reach[1], width, height) for to, down in SIDES]
        boxes[point] = min(choices, key=lambda box: round(sum(map(box.overlap, taken))))
        taken.append(boxes[point])
    return boxes
