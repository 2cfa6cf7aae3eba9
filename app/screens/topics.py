"""The topics of a course, by which the gallery and the list of worlds are ordered."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from app.style.retranslation import menu_text
from engine.core.reading import read_text, read_toml
from engine.i18n import N_, in_language, tr
from engine.worlds import built_in_worlds

TOPICS = {  # in the order of a course; any other topic is its own heading, after these
    "q-learning": N_("Q-learning, step by step"),
    "exploration": N_("Exploration and delayed reward"),
    "bandits": N_("Bandits"),
    "cat-and-mouse": N_("Cat & Mouse"),
    "planning": N_("Values and planning"),
    "prediction": N_("Predicting from experience"),
    "control": N_("On-policy and off-policy control"),
    "multi-step": N_("Traces and learned models"),
    "policy-gradient": N_("Policy gradients"),
    "approximation": N_("Beyond the table"),
}


def worlds_by_topic() -> dict[str, dict[str, str]]:
    """The titles of the built-in worlds by topic and then by name, in the order of a course."""
    tables = {name: read_toml(read_text(path)) for name, path in built_in_worlds().items()}
    by_topic: dict[str, dict[str, str]] = {topic: {} for topic in TOPICS}
    for name, table in sorted(tables.items(), key=lambda item: item[1].get("place", math.inf)):
        by_topic.setdefault(table.get("topic", ""), {})[name] = in_language(table.get("title", name))
    return {topic: titles for topic, titles in by_topic.items() if titles}


def add_worlds(menu: QMenu, open_world: Callable[[str], object]) -> None:
    """List the built-in worlds: the first topic's, and a submenu for each other, so that a small screen has room."""
    for old in menu.findChildren(QMenu):  # `clear` leaves submenus alive
        old.setParent(None)
        old.deleteLater()
    for index, (topic, titles) in enumerate(worlds_by_topic().items()):
        place = menu
        if index:
            place = QMenu(menu_text(tr(TOPICS.get(topic, topic))), menu)
            menu.addMenu(place)
        for name, title in titles.items():
            place.addAction(menu_text(title), partial(open_world, name))
        if not index:
            menu.addSeparator()
