"""The Compare screen: the boards above, and under them the curves and the controls."""

from collections.abc import Callable

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QHideEvent, QShowEvent

from app import theme
from app.compare.bench import Bench
from app.compare.boards import Board
from app.compare.controls import Controls
from app.compare.curves import Curves
from app.desk import Desk
from app.export.drawings import boards_drawing
from app.export.formats import Drawing
from app.guide import Guide
from app.panels.layout import boxed, column, row
from app.panels.legend import Key
from app.panels.lesson import LessonBar
from app.screens.screen import Screen
from engine.compare.experiment import variations
from engine.compare.plan import Plan
from engine.lessons.experiments import ExperimentLesson
from engine.mdp import World
from engine.words import tr
from engine.worlds import load_world

_CHART_SIZE = QSizeF(800, 500)


def first_plan() -> Plan:
    world = load_world("cliff")
    return Plan(world, tuple(variations(world, {"alpha": 0.5}, {"algorithm": ["sarsa", "q-learning"]})))


class CompareScreen(Screen):
    conductor: Bench
    guide: Guide[ExperimentLesson]

    def __init__(self, desk: Desk, own_world: Callable[[], World | None]) -> None:
        super().__init__()
        self.conductor = bench = Bench(first_plan(), self)
        self.guide = Guide(self)
        self.boards = [Board(bench, side) for side in range(2)]
        self.curves, self.controls = Curves(bench), Controls(bench, desk.actions, own_world)
        self.lesson_bar = LessonBar(self.guide, desk.actions)
        boards = row(*((board, 1) for board in self.boards), spacing=8)
        self.key = Key(lambda: [board.canvas.scene for board in self.boards], bench.showings)
        self.side = boxed(column(self.controls, self.key, self.curves.news, None))
        below = row((self.curves, 1), self.side, spacing=8)
        self.setLayout(column(self.lesson_bar, (boards, 11), (below, 10), spacing=6))
        self.setFocusProxy(self.boards[0].canvas)
        desk.session.relay(*bench.sessions, bench.seeds.session)
        desk.actions["stop"].triggered.connect(bench.seeds.stop)  # Step and Reset stop only the boards
        bench.planned.connect(self._show_plan)
        self.guide.turned.connect(self._show_page)
        self.controls.show_view("policy")
        self._show_plan()
        self.present(not desk.switcher.isVisibleTo(desk.window))

    def figures(self) -> dict[str, Callable[[], Drawing]]:
        return {
            tr("Curves of many seeds"): lambda: Drawing(_CHART_SIZE, self.curves.view.picture()),
            tr("The two boards"): lambda: boards_drawing([board.titled_scene() for board in self.boards]),
        }

    def present(self, presenting: bool) -> None:
        for part in (self.curves.choices, self.controls.choices, self.controls.transport, self.lesson_bar.buttons):
            part.setVisible(not presenting)
        super().present(presenting)
        self.refresh()

    def refresh(self) -> None:
        self.side.setFixedWidth(theme.em(19 if self.presenting else 23.5))

    def showEvent(self, event: QShowEvent) -> None:
        if not (event.spontaneous() or self.conductor.seeds.finished):
            self.conductor.seeds.run(self.conductor.plan)

    def hideEvent(self, event: QHideEvent) -> None:
        """The cores belong to the screen that is showing."""
        if not event.spontaneous():
            self.conductor.seeds.stop()

    def _show_plan(self) -> None:
        self.setWindowTitle(self.conductor.plan.world.title)
        self.controls.refresh()
        self.curves.show_plan()
        for board in self.boards:
            board.show_plan()
        if (page := self.guide.page) is not None and page.plan.world is not self.conductor.plan.world:
            self.guide.leave()

    def _show_page(self) -> None:
        if (page := self.guide.page) is not None:
            self.controls.show_view(page.view)
            self.controls.transport.jump_episodes.setValue(page.plan.episodes)
            self.conductor.adopt(page.plan, page.episodes)
