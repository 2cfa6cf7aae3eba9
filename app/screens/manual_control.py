"""Manual control: what clicks, drags and arrow keys on the board do to the run."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from app.board.canvas import Canvas
from app.board.scene import BoardItem
from app.control.playback import Playback
from app.screens.driving import Driving
from app.screens.walls import WallMenu
from app.style.retranslation import menu_text, set_texts
from app.widgets.boxes import NumberBox
from app.widgets.inputs import Popup
from app.widgets.layout import row
from engine import commands
from engine.core.given_numbers import LARGEST_VALUE
from engine.core.mdp import World
from engine.core.moves import ARROWS, EXIT, MOVES
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import action_word, entry_sign
from engine.i18n import N_, tr
from engine.process.snapshot import Snapshot

ARROW_KEYS = {Qt.Key.Key_Up: "north", Qt.Key.Key_Right: "east", Qt.Key.Key_Down: "south", Qt.Key.Key_Left: "west"}


class ManualControl(QObject):
    """Turns a board's clicks, drags and keys into edits of the run."""

    def __init__(self, playback: Playback, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.playback = playback
        self.view_state = playback.view_state
        self.canvas = canvas
        self.menu = QMenu(canvas)
        self.walls = WallMenu(playback, canvas, self.menu)
        self.driving = Driving(playback, canvas)
        self.editor = ValueEditor(canvas)
        self.editor.box.editingFinished.connect(self._set_value)
        self._edited: BoardItem | None = None
        self._world: World | None = None
        self.view_state.session.shown.connect(self._follow_world)
        canvas.clicked.connect(self._click)
        canvas.double_clicked.connect(self.edit_value)
        canvas.menu_requested.connect(self._show_menu)
        canvas.agent_dropped.connect(self.place)

    def press(self, event: QKeyEvent) -> bool:
        """Handle a key, and return whether it was one of the board's.

        An arrow, or an action's number, takes that action. With Shift, an arrow only chooses it.
        """
        snapshot = self.view_state.snapshot
        key = event.key()
        if snapshot is None or snapshot.position is None or snapshot.state is None:
            return False
        world = snapshot.world
        if world.axes and self.driving.press(event, snapshot):
            return True
        actions = snapshot.world.actions_of(snapshot.state)
        by_move = {world.move_name(snapshot.state, slot): slot for slot in actions.values()}
        if key in ARROW_KEYS:
            slot = actions.get(EXIT, by_move.get(ARROW_KEYS[Qt.Key(key)]))
        elif Qt.Key.Key_1 <= key <= Qt.Key.Key_9:
            slot = next(iter(list(actions.values())[key - Qt.Key.Key_1 :]), None)
        else:
            return False
        if slot in actions.values() and slot is not None:
            only_choose = key in ARROW_KEYS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            if only_choose:
                self._edit(commands.Choose(slot))
            else:
                self.playback.take(slot)
        return True

    def place(self, state: int) -> None:
        """Put the agent in a state."""
        self._edit(commands.Place(state))

    def edit_value(self, item: BoardItem) -> None:
        """Open a box over the board, in which to type a new value."""
        snapshot = self.view_state.snapshot
        if snapshot is None or (action := item.action_in(snapshot)) is None:
            return
        if (shown := snapshot.row_of(item.state)) is None or not _can_set_values(snapshot):
            return
        learns_v = snapshot.settings.shows_v
        self._edited = BoardItem(item.state, action)
        value = snapshot.values[shown] if learns_v else snapshot.q[shown, action]
        where = self.canvas.mapToGlobal(self.canvas.centre_of(item.state).toPoint())
        self.editor.open_at(entry_sign(snapshot.world, item.state, action, learns_v), float(value), where)

    def _follow_world(self, snapshot: Snapshot) -> None:
        """An open menu or box names a state of the world that it was opened on, so it must not outlive that world."""
        if snapshot.world is not self._world:
            self._world = snapshot.world
            self._edited = None
            self.driving.stop()
            self.menu.close()
            self.editor.hide()

    def _set_value(self) -> None:
        item = self._edited
        self._edited = None
        value = self.editor.box.value()
        changed = self.editor.isVisible() and value != self.editor.initial_value
        if changed and item is not None and item.action is not None:
            self._edit(commands.SetValue(item.state, item.action, value))
        self.editor.hide()

    def _edit(self, edit: commands.Edit) -> None:
        self.view_state.change(stage=Stage.UPDATE, asking=False)
        self.playback.send(edit)

    def _click(self, item: BoardItem | None) -> None:
        if item == self.view_state.selected:
            item = None
        self.view_state.select(item)

    def _show_menu(self, item: BoardItem, where: QPoint) -> None:
        snapshot = self.view_state.snapshot
        menu = self.menu
        if snapshot is None or snapshot.world.terminal[item.state]:
            return
        menu.clear()
        world = snapshot.world
        state = item.state
        names = _action_texts(world, state)
        if state == snapshot.state and snapshot.position is not None and world.has_actions:
            for slot, name in names.items():
                menu.addAction(tr("Take next: {action}", action=name), partial(self._edit, commands.Choose(slot)))
        elif state != snapshot.state and snapshot.position is not None:
            menu.addAction(tr("Place the agent here"), partial(self.place, state))
        if world.axes:
            for direction, text in ((-1, tr("Push to the left")), (1, tr("Push to the right"))):
                menu.addAction(text, partial(self.driving.push, direction))
        menu.addSeparator()
        learns_v = snapshot.settings.shows_v
        slots = list(names)
        if not _can_set_values(snapshot):
            slots = []
        elif learns_v:  # the state's one value is kept under its first action
            slots = slots[:1]
        for slot in slots:
            menu.addAction(
                tr("Set {name}…", name=menu_text(entry_sign(world, state, slot, learns_v))),
                partial(self.edit_value, BoardItem(state, slot)),
            )
        menu.addSeparator()
        if world.has_actions and (snapshot.table is not None or snapshot.preferences is not None):
            for slot, name in names.items():
                text = tr("Point the policy: {action}", action=name)
                menu.addAction(text, partial(self._edit, commands.SetPolicy(state, slot)))
        self.walls.offer(state)
        menu.popup(where)


def _can_set_values(snapshot: Snapshot) -> bool:
    """A value that comes from weights cannot be set by itself."""
    return snapshot.settings.learns_values and snapshot.parameters is None


def _action_texts(world: World, state: int) -> dict[int, str]:
    """Each of a state's actions as a menu shows it, by slot."""
    texts = {}
    for name, slot in world.actions_of(state).items():
        arrow = ARROWS.get(name, "") if name in MOVES else ""
        texts[slot] = menu_text(f"{arrow} {action_word(world, state, slot)}")
    return texts


class ValueEditor(Popup):
    """A box that pops up over the board. Enter sets the value; Esc or a click elsewhere leaves it."""

    def __init__(self, parent: QWidget) -> None:
        name = QLabel(textFormat=Qt.TextFormat.PlainText)
        tip = N_("Type the new value, and press Enter.")
        box = set_texts(NumberBox(-LARGEST_VALUE, LARGEST_VALUE, ems=7), tip=tip, name=N_("Value"))
        super().__init__(parent, row(name, box, margin=6))
        self.name = name
        self.box = box
        self.initial_value = 0.0

    def open_at(self, name: str, value: float, where: QPoint) -> None:
        """Show the box for a named value, centred on a point of the screen."""
        self.name.setText(name + " =")
        self.box.setValue(value)
        self.initial_value = self.box.value()
        self.adjustSize()
        self.move(where - self.rect().center())
        self.show()
        self.box.setFocus()
        self.box.selectAll()
