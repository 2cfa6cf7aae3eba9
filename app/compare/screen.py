"""The Compare screen: the boards above, under them the curves and the settings, and the transport bar."""

from collections.abc import Callable

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QHideEvent, QShowEvent

from app.board.drawing import Drawing
from app.compare.boards import Board
from app.compare.controller import CompareController
from app.compare.controls import Controls
from app.compare.curves import Curves
from app.context import AppContext
from app.export.drawings import boards_drawing
from app.panels.legend import ColourKey
from app.panels.transport_bar import TransportBar
from app.screens.screen import ScreenWidget
from app.style import theme
from app.widgets.layout import column, row
from engine.compare.experiment import variations
from engine.compare.plan import Plan
from engine.core.mdp import World
from engine.i18n import tr
from engine.worlds import load_world

_CHART_SIZE = QSizeF(800, 500)


def first_plan() -> Plan:
    """The plan that the screen opens with: SARSA against Q-learning on the cliff."""
    world = load_world("cliff")
    return Plan(world, tuple(variations(world, {"alpha": 0.5}, {"algorithm": ["sarsa", "q-learning"]})))


class CompareScreen(ScreenWidget):
    """Lays out the two boards, the curves and the controls."""

    playback: CompareController

    def __init__(self, context: AppContext, gridworld: Callable[[], World | None]) -> None:
        super().__init__()
        controller = CompareController(first_plan(), self)
        self.playback = controller
        self.boards = [Board(controller, side) for side in range(2)]
        self.curves = Curves(controller)
        self.controls = Controls(controller, gridworld)
        self.key = ColourKey(lambda: [board.canvas.scene for board in self.boards], controller.view_states)
        self.transport_bar = TransportBar(controller, context.actions, beside=self.key)
        boards = row(*((board, 1) for board in self.boards), spacing=theme.GAP)
        below = row((self.curves, 1), self.controls, spacing=theme.GAP)
        self.setLayout(column((boards, 1), (below, 1), self.transport_bar, spacing=theme.GAP))
        self.setFocusProxy(self.boards[0].canvas)
        context.session.relay(*controller.sessions, controller.seeds.session)
        context.actions["stop"].triggered.connect(controller.seeds.stop)  # Step and Reset stop only the boards
        controller.accepted.connect(context.playback.accepted)
        controller.plan_changed.connect(self._show_plan)
        self.controls.show_view("policy")
        self._show_plan()
        self.present(context.appearance.presenting)

    def figures(self) -> dict[str, Callable[[], Drawing]]:
        """The figures that the Export and Copy menus offer, by title."""
        return {
            tr("Curves of many seeds"): lambda: Drawing(_CHART_SIZE, self.curves.picture()),
            tr("The two boards"): lambda: boards_drawing([board.titled_scene() for board in self.boards]),
        }

    def open_plan(self, plan: Plan, episodes: int, view: str) -> None:
        """Show a plan, with boards that have learned from so many episodes."""
        self.controls.show_view(view)
        self.transport_bar.transport.jump_episodes.setValue(plan.episodes)
        self.playback.set_plan(plan, episodes)

    def present(self, presenting: bool) -> None:
        """Hide the controls for presentation mode, or show them again."""
        for part in (self.curves.experiment, self.controls.foot):
            part.setVisible(not presenting)
        self.transport_bar.present(presenting)
        super().present(presenting)
        self.refresh()

    def refresh(self) -> None:
        """Fit the side panel to the current font size."""
        self.controls.setFixedWidth(theme.em(16.5 if self.presenting else 21))

    def showEvent(self, event: QShowEvent) -> None:
        if not (event.spontaneous() or self.playback.seeds.finished):
            self.playback.seeds.run(self.playback.plan)

    def hideEvent(self, event: QHideEvent) -> None:
        """Stop the seeds, to leave the processor to the screen that is showing."""
        if not event.spontaneous():
            self.playback.seeds.stop()

    def _show_plan(self) -> None:
        self.setWindowTitle(self.playback.plan.world.title)
        self.controls.refresh()
        self.curves.show_plan()
        for board in self.boards:
            board.show_plan()
