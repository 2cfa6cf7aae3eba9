"""Sliders for a grid's slip and step reward. The run goes on in the changed world, and the exact policy follows."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from app.context import AppContext
from app.panels.settings import SliderRow
from app.style.retranslation import set_texts
from app.truth.solver import MAX_AT_ONCE, TruthSolver
from app.widgets.boxes import NumberBox
from app.widgets.buttons import button
from app.widgets.inputs import Slider
from app.widgets.layout import column
from engine import commands
from engine.core.given_numbers import LARGEST_VALUE
from engine.core.mdp import World
from engine.core.work import Work
from engine.errors import InputError
from engine.explain.views import VIEWS
from engine.i18n import N_
from engine.planning.truth import Truth, find_truth, truth_query
from engine.worlds.grid.layout import Slip
from engine.worlds.grid.world import GridWorld

if TYPE_CHECKING:
    from engine.simulation import Simulation

_NOTCHES = 100
_CURVE = 3  # the step reward goes as this power of the slider, since most policies change close to 0
_TEXTS = {
    "slip": ("p", N_("Slip"), N_("The probability that a move goes astray. What has been learned is kept.")),
    "step_reward": ("r", N_("Step reward"), N_("What each move pays. The more it costs, the more a risk is worth.")),
}


class WorldSliders(QWidget):
    """They open by themselves with a planner or the truth on show, and otherwise by their button."""

    def __init__(self, context: AppContext, solver: TruthSolver) -> None:
        super().__init__()
        self.context = context
        self.view_state = context.view_state
        self.solver = solver
        self.sliders = {name: Slider(_NOTCHES) for name in _TEXTS}
        self.boxes = {"slip": NumberBox(0, 1), "step_reward": NumberBox(-LARGEST_VALUE, LARGEST_VALUE)}
        self.switch = set_texts(button(), N_("Slip and reward"), N_("Change this world while the run goes on."))
        self.switch.setObjectName("world_sliders")
        self.switch.setCheckable(True)
        self._wanted: dict[str, float] = {}  # the changes that have not been sent yet
        self._ticket = 0
        self._world: GridWorld | None = None
        self._turns = Slip()  # the last that slipped, so that passing through 0 does not forget which way
        self._costliest = -2.0  # the step reward at the slider's left end
        self._relevant = False
        rows = column()
        for name, (symbol, title, tip) in _TEXTS.items():
            self.boxes[name].setObjectName(name)
            self.sliders[name].setObjectName(f"{name}_slider")
            self.boxes[name].valueChanged.connect(partial(self._set, name))
            self.sliders[name].valueChanged.connect(partial(self._slid, name))
            self.sliders[name].sliderReleased.connect(self._send)
            rows.addWidget(SliderRow(symbol, title, tip, self.sliders[name], self.boxes[name]))
        self.setLayout(rows)
        context.learn.add_settings(self, self.switch)
        self.switch.toggled.connect(self.setVisible)
        self.view_state.changed.connect(self._follow)
        context.session.busy_changed.connect(self._send)
        self.hide()

    def _follow(self) -> None:
        snapshot = self.view_state.snapshot
        assert snapshot is not None
        world = snapshot.world
        if not (isinstance(world, GridWorld) and world.text):
            self._world = None
        elif world is not self._world:
            self._take(world)
        if self._world is None:
            self._wanted = {}
        relevant = snapshot.settings.rule.plans or VIEWS[self.view_state.view].needs_truth
        relevant = relevant and self._world is not None and self.context.lesson_controller.lesson is None
        if relevant != self._relevant:
            self._relevant = relevant
            self.switch.setChecked(relevant)
        self.switch.setVisible(self._world is not None)
        self.setVisible(self._world is not None and self.switch.isChecked())

    def _take(self, world: GridWorld) -> None:
        if self._world is None or self._world.name != world.name:
            self._wanted = {}
            self._turns = world.file.slip
        elif world.file.slip.forward < 1 and not any(slider.isSliderDown() for slider in self.sliders.values()):
            self._turns = world.file.slip
        self._world = world
        prizes = [max(cell.reward or 0, cell.exit_reward or 0) for cell in world.file.cells.values()]
        self._costliest = -2.0 * max([1.0, *prizes])

    def _slid(self, name: str, notch: int) -> None:
        value = notch / _NOTCHES
        if name == "step_reward":
            value = float(f"{self._costliest * (1 - value) ** _CURVE:.2g}")
            value = round(value, 3) + 0.0  # which is never −0
        self.boxes[name].show_value(value)
        self._set(name, value)

    def _set(self, name: str, value: float) -> None:
        self._wanted[name] = value
        self._send()

    def _send(self) -> None:
        """One change is under way at a time. While the run moves, each would stay in its log, so only the last goes."""
        session = self.context.session
        dragging = any(slider.isSliderDown() for slider in self.sliders.values())
        if self._world is None or session.is_open(self._ticket) or (dragging and self.context.playback.running):
            return
        if self._wanted:
            change = partial(_change, self._world.name, self._wanted, self._turns)
            self._wanted = {}
            self._ticket = session.ask(change, self._changed)
        elif session.up_to_date and not dragging:
            self._show_values(self._world)

    def _changed(self, truth: Truth | None) -> None:
        if truth is not None:
            self.solver.offer(truth)
        view_state = self.view_state
        if not (VIEWS[view_state.view].needs_truth or view_state.truth_hidden or self.context.playback.running):
            view_state.change(view="truth")

    def _show_values(self, world: GridWorld) -> None:
        slip = round(1 - world.file.slip.forward, 12)
        share = min(1.0, max(0.0, world.file.step_reward / self._costliest))
        self.boxes["slip"].show_value(slip)
        self.boxes["step_reward"].show_value(world.file.step_reward)
        self.sliders["slip"].show_value(round(_NOTCHES * slip))
        if not self.sliders["step_reward"].hasFocus():  # near 0 several notches are one value, and keys would stick
            self.sliders["step_reward"].show_value(round(_NOTCHES * (1 - share ** (1 / _CURVE))))


def _change(name: str, wanted: dict[str, float], turns: Slip, simulation: "Simulation") -> Work[Truth | None]:
    """Change the world. A small one is solved first, so that the board is never without its exact values."""
    from engine.editing.dynamics import with_dynamics

    if not isinstance(simulation.world, GridWorld) or simulation.world.name != name:
        return None
    world: World = with_dynamics(simulation.world, like=turns, **wanted)
    truth = None
    if world.slots.size <= MAX_AT_ONCE:
        snapshot = simulation.snapshot()
        with suppress(InputError):  # the solver will say why, under the board
            truth = yield from find_truth(truth_query(world, snapshot.settings, snapshot.table))
    simulation.do(commands.ChangeWorld(world, same_states=True))
    return truth
