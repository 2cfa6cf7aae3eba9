"""The row of brushes, and what the chosen one pays."""

from functools import partial

from PySide6.QtCore import QMargins, QSize
from PySide6.QtWidgets import QButtonGroup, QLabel, QSizePolicy, QWidget

from app.editor.controller import EditController
from app.editor.drafts import Buffer
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.boxes import NumberBox
from app.widgets.buttons import Button, Look
from app.widgets.layout import row
from engine.core.given_numbers import LARGEST_VALUE
from engine.editing.painting import REWARDS, reward_of
from engine.i18n import N_
from engine.worlds.grid.world import GridFile

BRUSHES = {
    "wall": (N_("Wall"), N_("A cell that cannot be entered. (1)")),
    "floor": (N_("Floor"), N_("A plain cell: this erases. (2)")),
    "start": (N_("Start cell"), N_("Where an episode begins. (3)")),
    "goal": (N_("Goal"), N_("Pays its reward, and ends the episode. (4)")),
    "pit": (N_("Pit"), N_("Costs its reward, and ends the episode. (5)")),
    "reward": (N_("Prize"), N_("Pays its reward each time, and the episode goes on. (6)")),
    "cliff": (N_("Cliff"), N_("Costs its reward, and sends the agent back to the start. (7)")),
    "teleport": (N_("Teleport"), N_("Click its entrance, and then its end. (8)")),
}
_ICONS = {
    "wall": "brick-wall",
    "floor": "eraser",
    "start": "flag",
    "goal": "star",
    "pit": "circle-x",
    "reward": "coins",
    "cliff": "mountain",
    "teleport": "orbit",
}


class Toggle(Button):
    """A checkable button that takes a share of its row's spare width."""

    def __init__(self, look: Look = Look.OUTLINED, icon: str = "") -> None:
        super().__init__(look=look, icon=icon)
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().shrunkBy(QMargins(theme.em(0.35), 0, theme.em(0.35), 0))


class Brushes(QWidget):
    """A button for each brush, and a box for the reward. `name` is the selected brush."""

    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self.controller = controller
        self.name = "wall"
        self._buffer: Buffer | None = None
        self._rewards: dict[str, float] = {}
        self.buttons = {
            name: set_texts(Toggle(Look.QUIET, _ICONS[name]), text, tip) for name, (text, tip) in BRUSHES.items()
        }
        group = QButtonGroup(self)
        for name, button in self.buttons.items():
            button.setObjectName(f"brush_{name}")
            button.clicked.connect(partial(self.pick, name))
            group.addButton(button)
        tip = N_("The reward of the cells that you paint next.")
        self.reward = set_texts(NumberBox(-LARGEST_VALUE, LARGEST_VALUE, step=1), tip=tip, name=N_("Reward"))
        self.reward.setObjectName("brush_pays")
        self.reward.valueChanged.connect(self._remember)
        self.label = QLabel(" r =")
        self.setLayout(row(*self.buttons.values(), self.label, self.reward, spacing=theme.TIGHT))
        controller.changed.connect(self._sync)
        self._sync()

    def pick(self, name: str, *_: bool) -> None:
        """Select a brush, and show its reward."""
        self.name = name
        self.buttons[name].setChecked(True)
        self.reward.setEnabled(name in REWARDS)
        if name in REWARDS:
            self.reward.show_value(self._rewards.get(name, reward_of(self.controller.document, name)))
        else:
            self.reward.show_value(0, "–")

    def pick_number(self, index: int) -> None:
        """Select a visible brush by its position, counting from 0."""
        visible = [name for name, button in self.buttons.items() if not button.isHidden()]
        if index < len(visible):
            self.pick(visible[index])

    def _remember(self, reward: float) -> None:
        self._rewards[self.name] = reward

    def _sync(self) -> None:
        if self._buffer is not self.controller.buffer:
            self._buffer = self.controller.buffer
            self._rewards = {}
            is_grid = isinstance(self.controller.document.file, GridFile)
            for part in (*list(self.buttons.values())[2:], self.label, self.reward):
                part.setVisible(is_grid)
            self.pick(self.name if is_grid else "wall")
