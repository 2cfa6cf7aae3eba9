import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPolygonF

from app.board import draw
from app.board.charts.axes import Axes
from app.board.charts.chart import Chart, ChartLine, level_label_box, paint_chart, smoothed, y_range_of
from app.board.charts.comparison_chart import chart_of as comparison_chart
from app.board.charts.key import spread
from app.board.charts.smoothing import moving_average
from app.export import formats
from app.export.figure import write_figure
from engine.compare.experiment import Experiment, variations
from engine.compare.pool import compared
from engine.compare.results import Measure
from engine.worlds import load_world

EPISODES = np.arange(1.0, 501)
NOISE = np.random.default_rng(0).normal(-50, 10, 500)


def chart_of(*curves, **options):
    return Chart([ChartLine(f"line {index}", EPISODES[: len(y)], y) for index, y in enumerate(curves)], **options)


def svg_of(chart, folder, size=None):
    write_figure(folder / "chart.svg", QSizeF(640, 400), lambda painter, rect: paint_chart(painter, rect, chart, size))
    return (folder / "chart.svg").read_text(encoding="utf-8")


def test_a_point_is_the_mean_of_as_many_episodes_as_the_chart_says(qapp, tmp_path):
    chart = chart_of(NOISE, smooth=True)
    (line,), episodes = smoothed(chart)
    assert episodes == 20
    assert line.y[100] == pytest.approx(NOISE[91:111].mean())
    assert ">smoothed over 20 episodes</text>" in svg_of(chart, tmp_path)


def test_points_that_are_means_already_count_as_all_their_episodes():
    assert smoothed(Chart([ChartLine("", EPISODES * 8, NOISE)], smooth=True))[1] == 160


@pytest.mark.parametrize(
    "chart",
    [chart_of(NOISE), chart_of(NOISE[:39], smooth=True), chart_of(np.exp(-EPISODES / 100), smooth=True)],
    ids=["not by episode", "short", "smooth already"],
)
def test_what_needs_no_smoothing_is_drawn_as_it_is(chart):
    assert smoothed(chart) == (list(chart.lines), 0)


def test_no_mean_reaches_across_a_change_of_settings():
    curve = NOISE + 1000 * (EPISODES > 250)
    (line,), _ = smoothed(chart_of(curve, smooth=True, marks=[250.5]))
    assert line.y[:250].max() < 0 < 900 < line.y[250:].min()


def test_a_gap_stays_a_gap_and_spoils_no_mean():
    means = moving_average(np.array([2.0, 2, np.nan, 2, np.inf, 2]), 3)
    np.testing.assert_array_equal(means, [2, 2, np.nan, 2, np.nan, 2])


def test_a_bad_first_episode_does_not_flatten_the_rest():
    low, high = y_range_of(chart_of(np.append(-100_000, NOISE[1:]), smooth=True))
    assert -100 < low < -60 < -40 < high < 0


def test_names_at_the_lines_ends_neither_overlap_nor_leave_the_chart():
    assert spread([95, 95, 96], [10, 10, 10], top=0, bottom=100) == [70, 80, 90]
    assert spread([-50, 0, 50], [10, 20, 10], top=0, bottom=100) == [0, 10, 50]


def test_all_the_type_has_the_size_that_was_asked_for(qapp, tmp_path):
    svg = svg_of(chart_of(NOISE, NOISE + 30, x_title="x", y_title="y", title="t", smooth=True), tmp_path, size=22)
    texts = svg.split("<text")[1:]
    assert len(texts) > 8
    assert all('font-size="22"' in text.partition(">")[0] for text in texts)


@pytest.mark.parametrize("curve", [[], [3.0], [np.nan] * 50, [1e300, -1e300] * 25, [0.0] * 50])
def test_any_data_can_be_drawn(qapp, tmp_path, curve):
    assert "</svg>" in svg_of(chart_of(np.array(curve), smooth=True), tmp_path)


def cliff_comparison(seeds, episodes):
    world = load_world("cliff")
    return compared(Experiment(world, variations(world, {"alpha": 0.5}, {}), seeds=seeds, episodes=episodes))


def test_a_long_comparison_is_drawn_from_all_its_episodes():
    comparison = cliff_comparison(seeds=2, episodes=3000)
    (line,) = comparison_chart(comparison, Measure.RETURN).lines
    np.testing.assert_allclose(line.y, comparison.runs[0].curve(Measure.RETURN).mean.reshape(-1, 3).mean(axis=1))


@pytest.mark.parametrize(("seeds", "has_band"), [(2, False), (300, True)])
def test_bands_that_would_flood_the_chart_are_left_out_and_it_says_so(seeds, has_band):
    chart = comparison_chart(cliff_comparison(seeds, episodes=500), Measure.RETURN)
    assert (chart.lines[0].band is not None) == has_band == ("too few" not in chart.title)


@pytest.mark.parametrize("dashes", [(), (3, 1.2)])
def test_a_line_in_pieces_looks_like_the_whole_line(qapp, dashes):
    def darkness(draw_line):
        def paint(painter, _):
            pen = draw.flat_pen("#000000", 4) if dashes else draw.pen("#000000", 4)
            pen.setDashPattern(dashes)
            painter.setPen(pen)
            draw_line(painter)

        image = formats.image(QSizeF(400, 100), paint, scale=1)
        return 255 - np.frombuffer(image.constBits(), np.uint8)[::4].astype(int)

    points = [QPointF(x, 50 + 40 * np.sin(x / 30)) for x in range(0, 400, 3)]
    whole = darkness(lambda painter: painter.drawPolyline(QPolygonF(points)))
    pieces = darkness(lambda painter: draw.polyline(painter, points))
    assert np.abs(pieces - whole).sum() < 0.05 * whole.sum()


@pytest.mark.parametrize("heights", [(0.1, 0.2, 9), (9, 0.2, 0.1), (-0.2, -0.2, -0.2), (0.3, -0.3, 6)])
def test_no_line_crosses_the_name_of_a_level(heights):
    axes = Axes(QRectF(0, 0, 800, 400), (0, 100), (-2, 10))
    x = np.arange(101.0)
    line = ChartLine("", x, np.interp(x, [0, 30, 100], heights))
    label = level_label_box(axes, [line], axes.down(0), width=120, size=20)
    assert axes.box.contains(label) and abs(label.center().y() - axes.down(0)) < 20
    assert not any(map(label.contains, axes.points(line.x, line.y)))
