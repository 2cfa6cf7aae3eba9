"""Keeping the window's texts and style up to date when the language, the theme or the type size changes.

A fixed text is set with `set_texts`. A widget that builds its own texts or sizes has a method `refresh`.
"""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Protocol, TypeVar, runtime_checkable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from app.style import theme
from engine.i18n import tr

if TYPE_CHECKING:
    from engine.formula.terms import Term

Target = TypeVar("Target", bound=QAction | QWidget)
_SOURCE_TEXTS = "source_texts"  # the Qt property that holds the English of a text, a tooltip and a name


@runtime_checkable
class Refreshable(Protocol):
    """An object that builds its own texts or sizes, and so has to build them again."""

    def refresh(self) -> None: ...


def set_texts(target: Target, text: str = "", tip: str = "", name: str = "") -> Target:
    """Set a widget's or an action's text, tooltip and accessible name, and return it.

    Each is in English, marked by `N_`, and is translated again whenever the language changes.
    """
    target.setProperty(_SOURCE_TEXTS, [text, tip, name])
    _retranslate(target)
    return target


def copy_texts(action: QAction, button: QAbstractButton) -> None:
    """Give a button an action's text and tooltip, where it cannot have the action as its default."""
    set_texts(button, *action.property(_SOURCE_TEXTS))


def change_text(action: QAction, text: str) -> None:
    """Give an action another text, marked by `N_`, and keep its tooltip."""
    old_text, tip, _ = action.property(_SOURCE_TEXTS)
    if text != old_text:
        set_texts(action, text, tip)


def _retranslate(target: QObject) -> None:
    text, tip, name = (tr(english) for english in target.property(_SOURCE_TEXTS))
    if text:
        assert isinstance(target, QAction | QAbstractButton | QLabel), "only these have a fixed text"
        target.setText(text)
    if isinstance(target, QAction):
        keys = target.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        if keys:
            tip = f"{tip or text} ({keys})"
        target.setToolTip(tip)
    elif isinstance(target, QWidget):
        if tip:
            target.setToolTip(tip)
            target.setAccessibleDescription(tip)
        if name:
            target.setAccessibleName(name)


def refresh_all(root: QObject) -> None:
    """Bring an object and all its descendants up to date with the language, the theme and the type size."""
    objects = [root, *root.findChildren(QObject)]
    for each in objects:
        if each.property(_SOURCE_TEXTS):
            _retranslate(each)
    for each in objects:
        if isinstance(each, Refreshable):
            each.refresh()


def html(terms: Iterable["Term"]) -> str:
    """A formula as rich text, each term in its role's colour. The user's names stay text."""
    colours = theme.current()
    styles = {role: f"color:{shade}" for role, shade in colours.roles.items()}
    styles |= {role: f"{styles[role]};background:{tint}" for role, tint in colours.tints.items()}
    spans = (f'<span style="{styles[role]}">{escape(text)}</span>' for text, role in terms)
    return f'<span style="white-space:pre-wrap">{"".join(spans)}</span>'


def plain_tip(text: str) -> str:
    """A tooltip that holds the user's text, which Qt would otherwise read as markup."""
    if not text:
        return ""
    return f'<p style="white-space:pre">{escape(text)}</p>'


def menu_text(text: str) -> str:
    """A text for a menu or a button, where Qt would read a lone & as a mnemonic."""
    return text.replace("&", "&&")
