"""The chart puts each point where its figures say, and its names can be read."""

from itertools import combinations
from xml.etree import ElementTree

import pytest

from bench.compare.chart_plot import Point, name_boxes, plot
from bench.compare.report import against_fastest_peer

POINTS = [
    Point("Troupe", "whisper-base", 50, 10),
    Point("a <peer>", "whisper-base", 10, 20),
    Point("another peer", "whisper-base", 5, 10),
]


def test_points_stand_at_the_ticks_of_their_figures():
    page = ElementTree.fromstring(plot(POINTS, "a note"))
    ticks = {(each.get("text-anchor"), each.text): each for each in page.findall("{*}text")}
    drawn = {
        group.findtext(".//{*}text"): group.find("{*}circle") for group in page.findall("{*}g")
    }
    assert len(drawn) == len(POINTS)
    for point in POINTS:
        x = float(ticks["middle", str(point.speed)].get("x"))
        y = float(ticks["end", str(point.error_percent)].get("y"))
        assert float(drawn[point.program].get("cx")) == x
        assert float(drawn[point.program].get("cy")) == pytest.approx(y, abs=5)


def test_the_names_of_close_points_do_not_cover_each_other():
    places = dict(zip(POINTS, [(400, 200), (410, 204), (425, 195)], strict=True))
    boxes = name_boxes(places, []).values()
    assert [one.overlap(other) for one, other in combinations(boxes, 2)] == [0, 0, 0]


def test_ratios_are_to_the_fastest_peer_which_is_named():
    cells = against_fastest_peer({"Troupe": 30, "slow": 5, "fast": 10})
    assert cells["Troupe"] == {"Ratio": 3, "Fastest peer": "fast"}
    assert cells["slow"]["Ratio"] == 0.5
    assert against_fastest_peer({"Troupe": 30})["Troupe"]["Ratio"] is None
