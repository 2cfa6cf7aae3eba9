"""The bar along the top: the gallery, the world and the algorithm, the other screens, and presentation mode."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from app.panels.settings import algorithm_list
from app.style import theme
from app.style.retranslation import copy_texts, menu_text, plain_tip, set_texts
from app.widgets.buttons import Button, button, menu_button, quiet_button
from app.widgets.layout import container, row
from engine.algorithms.registry import ALGORITHMS
from engine.core.mdp import World
from engine.i18n import N_, tr

GALLERY = "gallery"  # the name of its screen and of its action


class TopBar(QWidget):
    """Only the widgets; `Switcher` says what they do."""

    def __init__(self) -> None:
        super().__init__()
        self.world: World | None = None
        self.screen_buttons: dict[str, Button] = {}
        self.gallery = quiet_button(icon="layout-grid")
        self.gallery.setObjectName("gallery_button")
        self.gallery.setCheckable(True)
        self.screen_buttons[GALLERY] = self.gallery
        self.world_menu = QMenu(self)
        self.worlds = set_texts(menu_button(self.world_menu), name=N_("World"))
        self.worlds.setObjectName("world")
        self.worlds.bold = True
        self.worlds.ems = theme.LARGE
        self.worlds.let_elide()
        self.algorithms = algorithm_list(ALGORITHMS)
        self.algorithms.setObjectName("algorithm")
        self.algorithms.setProperty("quiet", True)
        self.algorithms.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.selectors = container(row(self.worlds, self.algorithms))
        self.to_board = set_texts(
            quiet_button(icon="arrow-left"), N_("Back to the board"), N_("Return to the run, as it was left.")
        )
        self.to_board.setObjectName("to_board")
        self.to_board.hide()
        self.present = set_texts(
            quiet_button(icon="presentation"), N_("Present"), N_("Full screen and large type, for a projector.")
        )
        self.present.setObjectName("present_button")
        self._screens_row = row()
        self.setLayout(row(self.gallery, self.selectors, self.to_board, None, self._screens_row, self.present))
        self.refresh()

    def add_screen(self, name: str, title: str, icon: str, tip: str) -> Button:
        """Add a screen's button, which is checked while that screen is showing."""
        screen_button = set_texts(quiet_button(icon=icon), title, tip)
        screen_button.setCheckable(True)
        self.screen_buttons[name] = screen_button
        self._screens_row.addWidget(screen_button)
        return screen_button

    def add_offer(self, action: QAction, icon: str) -> None:
        """Add a button that is there for as long as its action is visible."""
        offer = button(action, stretches=False, icon=icon)
        self._screens_row.insertWidget(0, offer)
        offer.setVisible(action.isVisible())
        action.visibleChanged.connect(lambda: offer.setVisible(action.isVisible()))

    def connect_gallery(self, action: QAction) -> None:
        """Give the button at the far left the action that opens the gallery."""
        copy_texts(action, self.gallery)
        self.gallery.clicked.connect(action.trigger)

    def show_screen(self, name: str, *, is_learning: bool) -> None:
        """Mark the screen that is showing. Away from the board, a way back takes the lists' place."""
        self.selectors.setVisible(is_learning)
        self.to_board.setVisible(not is_learning)
        for each, screen_button in self.screen_buttons.items():
            screen_button.setChecked(each == name)

    def show_world(self, world: World) -> None:
        """Name the run's world."""
        self.world = world
        self.refresh()

    def refresh(self) -> None:
        self.setFixedHeight(theme.em(2.5))
        self.algorithms.setFont(theme.font(theme.em(theme.LARGE)))
        if self.world is None:
            self.worlds.setText(tr("World"))
        else:
            self.worlds.setText(menu_text(self.world.title))
            self.worlds.setToolTip(plain_tip(self.world.description or self.world.title))
