"""Keeping the window's words and look up to date when the language, the theme or the type size changes.

A fixed text is set with `say`. A widget that builds its own texts or sizes has a method `refresh`.
"""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, runtime_checkable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from app.style import theme
from engine.i18n import tr

if TYPE_CHECKING:
    from engine.formula.terms import Term

Thing = TypeVar("Thing", bound=QObject)


@runtime_checkable
class Refreshable(Protocol):
    """An object that builds its own texts or sizes, and so has to build them again."""

    def refresh(self) -> None: ...


def say(thing: Thing, text: str = "", tip: str = "", name: str = "") -> Thing:
    """Give a widget or an action its text, its tooltip and its name for screen readers, each marked by `N_`."""
    thing.setProperty("said", [text, tip, name])
    _resay(thing)
    return thing


def _resay(thing: Any) -> None:
    text, tip, name = (tr(english) for english in thing.property("said"))
    if text:
        thing.setText(text)
    if isinstance(thing, QAction):
        keys = thing.shortcut().toString(thing.shortcut().SequenceFormat.NativeText)
        thing.setToolTip(f"{tip or text} ({keys})" if keys else tip)
        return
    if tip:
        thing.setToolTip(tip)
        thing.setAccessibleDescription(tip)
    if name:
        thing.setAccessibleName(name)


def refresh_all(root: QObject) -> None:
    things = [root, *root.findChildren(QObject)]
    for thing in things:
        if thing.property("said"):
            _resay(thing)
    for thing in things:
        if isinstance(thing, Refreshable):
            thing.refresh()


def html(terms: Iterable["Term"]) -> str:
    """A formula as rich text, each term in its role's colour. The user's names stay text."""
    look = theme.current()
    styles = {role: f"color:{shade}" for role, shade in look.roles.items()}
    styles |= {role: f"{styles[role]};background:{tint}" for role, tint in look.tints.items()}
    spans = (f'<span style="{styles[role]}">{escape(text)}</span>' for text, role in terms)
    return f'<span style="white-space:pre-wrap">{"".join(spans)}</span>'


def plain_tip(text: str) -> str:
    """A tooltip that holds the user's text, which Qt would otherwise read as markup."""
    return f'<p style="white-space:pre">{escape(text)}</p>' if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&")
