"""The picture of a bandit: what the learner knows of each arm, and in the Truth view what the arm really pays."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board.plotting import KeyItem
from app.board.scene import BoardItem, Scene, TrueValues
from app.board.textbook.arms import Arms, ArmsChart, Row, arm_at
from app.style import theme
from engine.core.policy_arrays import as_bits, softmax, ties
from engine.core.records import PathStep
from engine.formula.terms import Role
from engine.i18n import number, tr
from engine.process.snapshot import Snapshot
from engine.settings import Settings
from engine.worlds.bandit import BanditWorld


class BanditFigure:
    """A column for each arm."""

    def __init__(self, world: BanditWorld) -> None:
        self.world = world
        self.max_zoom = 1.0

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The one state is the whole board."""
        return area.center()

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The arm under a point."""
        arm = arm_at(area, self.world.n_actions, point)
        if arm is None:
            return None
        return BoardItem(0, arm)

    def value_point(self, area: QRectF, scene: Scene, item: BoardItem) -> QPointF:
        """Where an arm's estimate is written."""
        if item.action is None:
            return area.center()
        return ArmsChart(self.world, area, arms_of(scene)).number_point(item.action)

    def reward_point(self, area: QRectF, scene: Scene, step: PathStep, next_state: int) -> QPointF:
        """Where a pull's reward is written."""
        return ArmsChart(self.world, area, arms_of(scene)).reward_point(step.action)

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        ArmsChart(self.world, area, arms_of(scene)).paint(painter)

    def key(self, scene: Scene) -> list[KeyItem]:
        """What the rows' symbols stand for."""
        colours = theme.current()
        arms = arms_of(scene)
        items = [KeyItem(f"{row.symbol}: {meaning_of(row)}", row.shade) for row in arms.rows]
        if scene.mode == "v" or scene.snapshot.settings.predicts:
            items.insert(0, KeyItem(f"V = {number(scene.values[0], 3)}", colours.ink, bold=True))
        if arms.wrong:
            items.append(KeyItem("⬚ " + tr("not optimal"), colours.danger))
        elif arms.best:
            items.append(KeyItem("▢ " + (tr("best") if arms.revealed else tr("greedy")), colours.roles["policy"]))
        return items


def meaning_of(row: Row) -> str:
    """What a row's symbol stands for."""
    meanings = {
        "Q": tr("estimate"),
        "N": tr("pulls"),
        "+": tr("bonus"),
        "π": tr("probability"),
        "h": tr("preference"),
        "q*": tr("true mean"),
        "Δ": tr("error"),
    }
    return meanings[row.symbol]


def revealed(arms: Arms, world: BanditWorld) -> Arms:
    """The arms with their means on show, and the truly best ones picked out."""
    means = world.means
    heights = arms.heights
    if not arms.of_rewards:
        heights = np.full(len(means), np.nan)
    rows = [row for row in arms.rows if row.symbol not in ("+", "h") and row.numbers.any()]
    rows.insert(1, Row("q*", means, theme.current().roles["probability"]))
    best = int(as_bits(ties(means[None]))[0])
    return replace(arms, heights=heights, rows=rows, of_rewards=True, revealed=True, bonuses=None, best=best, reach=0.0)


def true_scene(world: BanditWorld) -> Scene:
    """What the arms really pay, with no learner."""
    means = world.means[None]
    best = as_bits(ties(means))
    zeros = np.zeros(means.shape, np.int64)
    snapshot = Snapshot(
        world=world, settings=Settings(), q=np.zeros(means.shape), values=np.zeros(1), best=best, visits=zeros
    )
    truth = TrueValues(world, means, means.max(axis=1), best, wrong=np.zeros(1, bool))
    return Scene(snapshot, "truth", truth=truth, with_agent=False)


def arms_of(scene: Scene) -> Arms:
    """What a scene shows of each arm."""
    assert isinstance(scene.world, BanditWorld)
    arms = _learned(scene)
    best = scene.arrows(0)[0]
    if best.bit_count() == scene.world.n_actions:
        best = 0
    outlines: dict[int, Role | None] = {}
    if not scene.snapshot.settings.shows_v or scene.snapshot.preferences is not None:
        outlines = {item.action: role for item, role in scene.outlines if item.action is not None}
    arms = replace(arms, best=best, wrong=bool(best) and scene.is_wrong(0), outlines=outlines)
    if scene.with_agent and (step := scene.snapshot.last_step):
        arms = replace(arms, pulled=step.action)
        if scene.move_on_show:
            arms = replace(arms, reward=step.reward)
    if scene.mode == "truth":
        return revealed(arms, scene.world)
    return arms


def _learned(scene: Scene) -> Arms:
    """The bars and the rows, which depend on what the algorithm learns."""
    snapshot = scene.snapshot
    colours = theme.current()
    counts = snapshot.visits[0].astype(float)
    pulls = [] if snapshot.planning else [Row("N", counts, colours.ink, places=0)]
    none = np.zeros(len(counts), bool)
    if snapshot.preferences is not None and scene.mode != "visits":
        shade = colours.roles["policy"]
        probabilities = softmax(snapshot.preferences)[0]
        rows = [Row("h", snapshot.preferences[0], colours.ink), Row("π", probabilities, shade), *pulls]
        return Arms(heights=probabilities, rows=rows, untried=none, of_rewards=False, shade=shade, reach=1.0)
    if scene.mode == "visits" or snapshot.settings.shows_v:
        return Arms(heights=counts, rows=pulls, untried=none, of_rewards=False, reach=4.0)
    if scene.mode == "error":
        errors = np.array(scene.q_row(0))
        return Arms(heights=errors, rows=[Row("Δ", errors, colours.ink), *pulls], untried=none, of_rewards=False)
    estimates = snapshot.q[0]
    rows = [Row("Q", estimates, colours.ink), *pulls]
    bonuses = None
    if scene.bonuses is not None:
        bonuses = scene.bonuses[0]
        rows.insert(1, Row("+", bonuses, colours.accent))
    untried = (counts == 0) & (snapshot.planning is None)
    return Arms(heights=estimates, rows=rows, untried=untried, bonuses=bonuses)
