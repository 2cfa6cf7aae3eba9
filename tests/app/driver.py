"""Working the window as a person does, for the tests, the benchmark and the bundle's self-test.

Only this file knows where things are in the window, so a change of layout need change nothing else. Methods that act
then wait for the worker, unless they say otherwise.
"""

import time

from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QToolButton, QWidget

from app.control.session import Session

PATIENCE = 60  # seconds; the first use of a loop compiles it
LEFT = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier


def qtest():
    """Imported on first use, since the bundle has no QtTest and its self-test needs none."""
    from PySide6.QtTest import QTest

    return QTest


class Driver:
    """Finds the parts of one `MainWindow`, acts on them, and reads what they show."""

    poll_seconds = 0.01

    def __init__(self, window):
        self.window = window
        self.context = window.context
        self.session = window.context.session
        self.playback = window.context.playback
        self.view_state = window.context.view_state
        self.lesson_controller = window.context.lesson_controller
        self.crashes = []  # the tracebacks of unexpected errors
        self.session.crashed.connect(self.crashes.append)

    # Waiting.

    def pause(self, seconds):
        """Let the window run. `QTest.qWait` would hold the GIL, and starve the worker."""
        loop = QEventLoop()
        QTimer.singleShot(round(seconds * 1000), loop, loop.quit)
        loop.exec()

    def until(self, condition):
        """Wait for a condition, even while the worker is busy."""
        deadline = time.perf_counter() + PATIENCE
        while not condition():
            assert time.perf_counter() < deadline, f"the window did not get there; it says {self.message!r}"
            self.pause(self.poll_seconds)

    def wait(self, condition=lambda: True):
        """Wait until the run's worker is idle and a condition holds."""
        self.until(lambda: not (self.session.busy or self.lesson_controller.busy) and condition())

    def settle(self):
        """Wait until the workers of every screen and feature are idle."""
        self.until(lambda: not any(session.busy for session in self.window.findChildren(Session)))

    # Finding.

    def find(self, name):
        """The widget with this objectName: a visible one, or else one of the current screen's, or else any."""
        found = self.window.findChildren(QWidget, name)
        visible = [widget for widget in found if widget.isVisible()]
        on_screen = self.screen.findChildren(QWidget, name)
        return [*visible, *on_screen, *found][0]

    def action(self, name):
        return self.context.actions[name]

    @property
    def actions(self):
        """Every action, by name."""
        return self.context.actions.by_name

    def button(self, action):
        """The current screen's button for an action."""
        buttons = self.screen.findChildren(QToolButton)
        return next(button for button in buttons if button.defaultAction() is self.action(action))

    def rate_slider(self, name):
        """The current screen's slider for alpha, gamma or epsilon."""
        return self.screen.controls.rates.sliders[name]

    @property
    def settings_form(self):
        """What the current screen's More button opens."""
        return self.screen.controls.form

    def panel(self, name):
        """A part of the learning screen."""
        learn = self.window.learn
        panels = {
            "update": learn.update_panel,
            "transport": learn.transport_bar.transport,
            "timeline": learn.transport_bar.timeline,
            "curves": learn.curves,
            "code": learn.code,
            "history": learn.history,
            "bellman": self.window.truth.bellman,
            "error": self.window.truth.errors,
        }
        return panels[name]

    def show_panel(self, name):
        """Bring a panel to the front, and return it. It does not wait."""
        panel = self.panel(name)
        self.window.learn.show_tab(panel)
        return panel

    def menu_items(self, name):
        """The actions of one of the window's menus, as they would be on opening it."""
        return _items_of(self.context.actions.menus[name])

    @property
    def world_menu(self):
        if self.screen_name == "compare":
            return self.screen.controls.world_menu
        return self.window.switcher.bar.world_menu

    def world_items(self):
        """The actions of the current screen's list of worlds."""
        return _items_of(self.world_menu)

    def world_item(self, text):
        """One of them, or of its submenus', by its text."""
        self.world_items()
        submenus = self.world_menu.findChildren(QMenu)
        return next(item for menu in (*submenus, self.world_menu) for item in menu.actions() if item.text() == text)

    # Screens and features.

    @property
    def screen(self):
        return self.window.switcher.current

    @property
    def screen_name(self):
        return self.window.switcher.current_name

    @property
    def top_bar(self):
        return self.window.switcher.bar

    def go_to(self, name):
        """Show a screen, and return it. It does not wait."""
        return self.context.screens.go_to(name)

    def click_screen_button(self, name):
        self.click(self.top_bar.screen_buttons[name])

    @property
    def files(self):
        return self.window.files

    @property
    def solver(self):
        return self.window.truth.solver

    @property
    def edit_screen(self):
        """None until it has been shown."""
        return self.window.editor.screen

    @property
    def homework_window(self):
        """None until it has been shown."""
        return self.window.homework.window

    @property
    def exam_plot(self):
        """Cat & Mouse's plot of the cheese in each game of an exam."""
        return self.window.cat_and_mouse.games_panel.cheeses

    # Reading.

    @property
    def snapshot(self):
        return self.session.snapshot

    @property
    def page(self):
        """The lesson's page on show."""
        return self.lesson_controller.page

    @property
    def scene(self):
        return self.view_state.scene

    def text(self, name):
        """What a label that fits its type says, without markup."""
        return self.find(name).plain_text

    def count(self, name):
        return int("".join(filter(str.isdigit, self.find(name).text())))

    @property
    def formula(self):
        """The last update, written out in numbers."""
        return self.text("update_sum")

    def is_enabled(self, action):
        return self.action(action).isEnabled()

    @property
    def message(self):
        """What the banner says; empty while it is hidden."""
        banner = self.context.banner
        if not banner.isVisible():
            return ""
        return banner.label.text()

    # Acting.

    def open(self, source):
        self.window.open(source)
        self.wait()

    def go_to_page(self, number):
        """Turn the lesson to a page, counted from 0."""
        self.lesson_controller.go_to(number)
        self.wait()

    def try_page(self, lesson, number):
        """Open a page of a built-in lesson live."""
        self.open(f"lesson:{lesson}")
        self.go_to_page(number)
        self.do("try_page")

    def trigger(self, action):
        """It does not wait."""
        self.action(action).trigger()

    def do(self, action, times=1):
        for _ in range(times):
            self.trigger(action)
            self.wait()

    def step(self, times=1):
        self.do("step", times)

    def jump(self, length):
        self.find("jump_episodes").setValue(length)
        self.do("jump")

    def start_endless_jump(self):
        """It does not wait."""
        self.find("jump_episodes").setValue(10**9)
        self.trigger("jump")

    def set_rate(self, name, value):
        """Set alpha, gamma or epsilon in its box."""
        self.find(name).setValue(value)
        self.wait()

    def choose(self, name, item):
        """Pick an item of a list by its own name, such as `sarsa` in `algorithm`."""
        box = self.find(name)
        index = box.findData(item)
        assert index >= 0, f"{name} has no {item}"
        box.setCurrentIndex(index)
        self.wait()

    def configure(self, **changes):
        self.playback.configure(changes)
        self.wait()

    def send(self, *commands):
        self.playback.send(*commands)
        self.wait()

    def press(self, key, modifier=NO_MODIFIER):
        qtest().keyClick(self.window.focusWidget() or self.window, key, modifier)
        self.wait()

    def type(self, name, text):
        """Replace a box's text, and press Enter."""
        self.type_in(self.find(name), text)

    def type_in(self, box, text):
        box.setFocus()
        box.selectAll()
        qtest().keyClicks(box, text)
        qtest().keyClick(box, Qt.Key.Key_Return)
        self.wait()

    def click(self, widget, point=None):
        qtest().mouseClick(widget, LEFT, NO_MODIFIER, widget.rect().center() if point is None else point)
        self.wait()

    def drag(self, widget, *points):
        """Press at the first point, move through the others, and let go. It does not wait."""
        qtest().mousePress(widget, LEFT, NO_MODIFIER, points[0])
        for point in points[1:]:
            qtest().mouseMove(widget, point)
        qtest().mouseRelease(widget, LEFT, NO_MODIFIER, points[-1])

    def accept_offer(self):
        """Press the button beside the banner's message. It does not wait."""
        self.context.banner.offer.click()

    def stop_exports(self):
        """As the banner's Stop does, for each of the long ones."""
        exporter = self.window.exports.exporter
        for path in list(exporter._long_exports):
            exporter._stop(path)

    def close_message(self):
        self.context.banner.hide()

    def file_dialog(self):
        """Wait for the file dialog, and return it."""

        def shown():
            return [dialog for dialog in self.window.findChildren(QFileDialog) if dialog.isVisible()]

        self.until(shown)
        return shown()[0]

    def name_file(self, path):
        """Type a name in the file dialog."""
        self.file_dialog().findChild(QWidget, "fileNameEdit").setText(str(path))

    def pick(self, path):
        """Answer the file dialog. It does not wait for what follows."""
        self.name_file(path)
        self.file_dialog().accept()

    # The Compare and Edit screens.

    def wait_for_comparison(self):
        """Wait until the Compare screen's boards and seeds are idle."""
        controller = self.screen.playback
        sessions = [*controller.sessions, controller.seeds.session]
        self.wait(lambda: not any(session.busy for session in sessions))

    @property
    def comparison_chart(self):
        return self.screen.curves.view.chart

    @property
    def edited_document(self):
        """The editor's document. It goes to the Edit screen."""
        return self.go_to("edit").controller.document

    def wait_for_editor(self):
        """Wait until the editor has validated its document and written its drafts."""
        self.wait(lambda: not self.edit_screen.controller.busy)

    def paint_cells(self, *squares):
        """Drag the brush through these (row, column) cells of the Edit screen."""
        canvas = self.go_to("edit").canvas
        points = [canvas.map_tool.box_of(square).center().toPoint() for square in squares]
        self.drag(canvas, *points)

    # The learning screen's board.

    @property
    def manual_control(self):
        if self.screen_name == "cat-and-mouse" and self.window.cat_and_mouse.board is not None:
            return self.window.cat_and_mouse.manual_control
        return self.window.learn.manual_control

    @property
    def board(self):
        return self.manual_control.canvas

    @property
    def board_menu(self):
        return self.manual_control.menu

    @property
    def value_box(self):
        """The box that a double click on a value opens."""
        return self.manual_control.editor.box

    def cell_point(self, state, east=0.0):
        """A point in a grid's cell, so many cells' widths east of its middle."""
        width = (self.board.centre_of(1) - self.board.centre_of(0)).x()
        return (self.board.centre_of(state) + QPointF(east * width, 0)).toPoint()

    def click_cell(self, state, east=0.0):
        self.click(self.board, self.cell_point(state, east))

    def double_click_cell(self, state, east=0.0):
        qtest().mouseDClick(self.board, LEFT, NO_MODIFIER, self.cell_point(state, east))

    def right_click(self, point):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, self.board.mapToGlobal(point))
        QApplication.sendEvent(self.board, event)

    def choose_on_board(self, point, text):
        """Right-click, and pick from the menu."""
        self.right_click(point)
        next(action for action in self.board_menu.actions() if action.text() == text).trigger()
        self.board_menu.close()
        self.wait()


def _items_of(menu):
    menu.aboutToShow.emit()
    return menu.actions()
