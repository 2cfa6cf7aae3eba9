"""Language, theme, type size and presentation mode."""

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QTabBar, QWidget

from app.panels.formula import FormulaLabel
from app.preferences import preferences
from app.style import theme
from app.widgets.buttons import Button
from app.widgets.labels import FitLabel
from engine import i18n

Key = Qt.Key
SMALLEST_TYPE = 11  # pixels


def faults(window):
    """What is cut off by its own edge or the window's, or has shrunk out of reading."""
    for widget in window.centralWidget().findChildren(QWidget):
        if not widget.isVisible() or widget.window() is not window:
            continue
        if isinstance(widget, FitLabel):
            if widget.plain_text and widget.font().pixelSize() < SMALLEST_TYPE:
                yield "tiny", widget.plain_text
        elif isinstance(widget, FormulaLabel):
            shown = widget.typeset()
            if shown.width > widget.width() or shown.height > widget.height():
                yield "clipped", widget.plain_text
        elif isinstance(widget, Button):
            if widget.minimumSizeHint().width() > widget.width() + 4:
                yield "clipped", widget.text()
        elif isinstance(widget, QAbstractButton) or (isinstance(widget, QLabel) and not widget.wordWrap()):
            plain = isinstance(widget, QAbstractButton) or widget.textFormat() != Qt.TextFormat.RichText
            if plain and QFontMetrics(widget.font()).horizontalAdvance(widget.text()) > widget.width():
                yield "clipped", widget.text()
        elif isinstance(widget, QComboBox):
            if QFontMetrics(widget.font()).horizontalAdvance(widget.currentText()) > widget.width() - 20:
                yield "clipped", widget.currentText()
        elif isinstance(widget, QTabBar):
            if widget.sizeHint().width() > widget.width():
                yield "clipped", widget.tabText(0)
        else:
            continue
        if not window.rect().contains(widget.mapTo(window, widget.rect().bottomRight())):
            yield "outside", widget.objectName() or type(widget).__name__


def settled(lecturer):
    lecturer.wait()
    lecturer.pause(0.03)
    assert (lecturer.window.width(), lecturer.window.height()) == (1024, 768)
    return list(faults(lecturer.window))


@pytest.mark.parametrize("language", ["en", "it"])
def test_every_screen_fits_a_small_projector(lecturer, language):
    lecturer.do(f"language_{language}")
    lecturer.do("size_large")
    for screen in ("gridworld", "cat-and-mouse", "compare", "edit"):
        lecturer.go_to(screen)
        lecturer.step()
        assert settled(lecturer) == [], screen


def test_a_lesson_and_its_pages_tried_live_fit_in_italian(lecturer):
    lecturer.do("language_it")
    for name, page in (("lecture-1", 5), ("lecture-2", 9), ("bellman", 3), ("planning", 2), ("soft-max", 1)):
        lecturer.try_page(name, page)
        assert settled(lecturer) == [], name
        lecturer.do("resume_lesson")
        assert settled(lecturer) == [], name


def test_the_language_changes_live_and_the_run_goes_on(lecturer):
    lecturer.open("lecture-1")
    lecturer.step()
    lecturer.do("language_it")
    assert (lecturer.action("step").text(), lecturer.find("action").text()) == ("Passo", "→ est")
    assert (lecturer.find("alpha").text(), lecturer.formula[-6:]) == ("0,1", "= 73,8")
    lecturer.open("nowhere")
    assert "Non esiste" in lecturer.message


def test_the_first_language_is_the_systems(launch, monkeypatch):
    preferences().remove("language")
    monkeypatch.setattr(QLocale, "system", lambda: QLocale("it_IT"))
    launch()
    assert i18n.language() == "it"


def test_size_language_and_theme_are_remembered(launch):
    first = launch()
    for action in ("dark", "size_small", "language_it"):
        first.do(action)
    first.window.close()
    i18n.set_language("en")
    theme.apply(theme.LIGHT, theme.BASE_PIXELS)
    launch()
    assert (theme.current(), i18n.language(), theme.em() < theme.BASE_PIXELS) == (theme.DARK, "it", True)


def test_presenting_with_a_clicker(lecturer):
    size = theme.em()
    lecturer.open("lecture-2")
    lecturer.press(Key.Key_F5)
    lecturer.until(lambda: lecturer.window.isFullScreen() and theme.em() > size)
    kept = [lecturer.find(name) for name in ("update_sum", "step_count", "alpha")]
    gone = [lecturer.panel("timeline"), lecturer.top_bar, lecturer.window.menuBar()]
    assert all(part.isVisible() for part in (*kept, lecturer.board)) and not any(part.isVisible() for part in gone)
    assert not lecturer.panel("curves").isVisible()
    lecturer.press(Key.Key_PageDown)
    assert lecturer.count("step_count") == 1
    lecturer.press(Key.Key_Period)
    assert lecturer.window.grab().toImage().pixelColor(300, 300) == Qt.GlobalColor.black
    lecturer.press(Key.Key_Period)
    lecturer.press(Key.Key_Escape)
    lecturer.until(lambda: not lecturer.window.isFullScreen() and all(part.isVisible() for part in gone))


def test_each_language_is_offered_under_its_own_name(lecturer):
    assert {"English", "Italiano"} <= {action.text() for action in lecturer.menu_items("language")}
