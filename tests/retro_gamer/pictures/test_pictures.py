"""Static pictures: SVG in a notebook, and a PNG on request."""

import base64
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from retro_gamer.pictures import panels, trends
from retro_gamer.pictures.picture import Picture

AWKWARD = '</text><script>alert("$x^$")</script> & \x00'
FIRST_LESSONS = """
import sys, gymnasium as gym
from retro_gamer import GameEnvironment, QTrainer
from retro_gamer.widgets import Curve, LiveTable, Play, Sweeps, Walk, draw_games, draw_table, plot_dots, plot_rewards
env, lake = GameEnvironment.load("babysnake"), gym.make("FrozenLake-v1")
trainer = QTrainer(env)
trainer.train(episodes=3)
for shown in [
    Walk(lake), Sweeps(lake, lambda *given: 0), LiveTable(env, None, None), Play(env, trainer, show_observation=True),
    draw_table(env, trainer.q_table), draw_games({"one": env.game}), plot_rewards({"one": trainer}),
    plot_dots({"one": [1, 2]}, ""),
]:
    bundle = shown._repr_mimebundle_()
    assert "image/svg+xml" in bundle and "stopped" not in bundle["text/plain"]
Curve("reward").save("curve.svg")
assert not {"matplotlib", "PIL"} & set(sys.modules)
"""


def every_kind(words):
    cell = {"x": 0, "y": 0, "text": words, "below": words, "corner": words, "agent": True, "ring": True}
    return [
        panels.grid(words, 2, 2, [cell], legend=panels.legend(0, 1)),
        panels.text_board(words, "<a>"),
        panels.table(words, [words], [[words]], (0, 0)),
        panels.q_bars({words: 1.0, "b": -1.0}),
        panels.curve(words, words, {words: ([0, 1], [2, 3]), "b": ([], [])}),
        panels.strip(words, {words: [1, 2], "b": [2, 4]}, paired=True),
        panels.image(words, np.zeros((2, 2, 3), np.uint8)),
        panels.note(words),
    ]


def tags_in(svg):
    return {element.tag.partition("}")[2] for element in ElementTree.fromstring(svg).iter()}


def test_the_first_lessons_pictures_load_neither_matplotlib_nor_pillow(here):
    subprocess.run([sys.executable, "-c", FIRST_LESSONS], check=True)


def test_text_stays_text():
    bundle = Picture(every_kind(AWKWARD))._repr_mimebundle_()
    images = [base64.b64decode(found) for found in re.findall(r'src="data:[^,]*,([^"]*)"', bundle["text/html"])]
    assert images and "<script" not in bundle["text/html"]
    for svg in [bundle["image/svg+xml"], *images]:
        assert "script" not in tags_in(svg)
    assert "</text><script>" in "".join(ElementTree.fromstring(bundle["image/svg+xml"]).itertext())


@pytest.mark.parametrize(
    "ys", [[], [0], [5], [1e-300, 2e-300], [-1e308, 1e308], [np.nan, np.inf], [-3e7, 0.1], [0.3, 0.1 + 0.2]]
)
def test_any_numbers_can_be_drawn(ys):
    strip = panels.strip("", {"a": ys, "b": ys}, paired=True)
    svg = Picture([panels.curve("", "", {"": (range(len(ys)), ys)}), strip]).as_svg()
    assert "polyline" in tags_in(svg) and not re.search(r"\b(nan|inf)\b", svg)


def shapes(panel, tag):
    return [shape.attrib for shape in ElementTree.fromstring(Picture([panel]).as_svg()).iterfind(f".//{{*}}{tag}")]


def test_a_strip_has_a_dot_for_each_value_a_bar_at_each_mean_and_a_line_for_each_pair():
    strip = panels.strip("", {"old": [101, 102, 106], "new": [103, 104, 105]}, paired=True)
    heights = [float(dot["cy"]) for dot in shapes(strip, "circle")]
    bars = [float(bar["y"]) + 1 for bar in shapes(strip, "rect") if bar["height"] == "2"]
    assert bars == pytest.approx([heights[3], heights[4]], abs=0.01)  # 103 and 104
    assert heights[0] - heights[2] > 150, "the axis fits the values, and does not start at 0"
    ends = [[float(y) for y in line["points"].split()[1::2]] for line in shapes(strip, "polyline")]
    assert np.transpose(ends).ravel() == pytest.approx(heights, abs=0.1)


def test_a_band_lies_on_each_side_of_its_mean():
    curve = trends.mean_runs("", "", {"a": [[(0, y), (9, y)] for y in range(5)]})
    (band,), (line,) = shapes(curve, "polygon"), shapes(curve, "polyline")
    edges = sorted({float(y) for y in band["points"].split()[1::2]})
    assert len(edges) == 2 and float(line["points"].split()[1]) == pytest.approx(sum(edges) / 2, abs=0.1)


def test_a_picture_is_saved_as_its_name_says(here):
    picture = Picture(every_kind("$x^$"))
    picture.save("one.png")
    picture.save(here / "one.SVG")
    assert Image.open("one.png").format == "PNG"
    assert "rect" in tags_in((here / "one.SVG").read_bytes())


def test_the_grader_is_given_a_png(monkeypatch):
    picture = Picture([panels.q_bars({"a": 1})])
    assert "image/png" not in picture._repr_mimebundle_()
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert base64.b64decode(picture._repr_mimebundle_()["image/png"]).startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_first_plot_says_nothing_of_the_font_cache(here, monkeypatch):
    monkeypatch.setenv("MPLCONFIGDIR", str(here))
    code = """
import threading
threading.Timer.start = lambda timer: timer.function()  # matplotlib warns when a timer runs out
from retro_gamer.pictures import panels, picture
picture.Picture([panels.strip("", {"a": [1]})]).save("one.png")
"""
    assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stderr == b""
    assert list(here.glob("fontlist*"))
