"""A caption's fields, such as `{Q(s1,east)}` or `{target}`, and the numbers that they stand for."""

import re
from collections.abc import Mapping
from typing import Any

from engine.core.reading import Text
from engine.errors import InputError, hint
from engine.formula.rounding import is_short
from engine.i18n import count, in_language, number, tr
from engine.lessons.file import find_pair
from engine.process.snapshot import Snapshot

_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")  # a doubled brace stands for itself
_OF_UPDATE = ("old", "reward", "ahead", "target", "td_error", "new", "episode_steps", "episode_return")


def numbers_for(caption: Text, snapshot: Snapshot) -> dict[str, float]:
    """By field, in all the caption's languages."""
    texts = [caption] if isinstance(caption, str) else caption.values()
    return {name: _number(name, snapshot) for text in texts for name in _FIELD.findall(text) if name}


def filled(caption: Text, numbers: Mapping[str, float]) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        value = numbers[match[1]]
        return count(value) if isinstance(value, int) else number(value, 8 if is_short(value) else 4)

    return _FIELD.sub(fill, in_language(caption))


def value_in(snapshot: Snapshot, state: int, action: int | None) -> float:
    if action is not None and snapshot.settings.rule.predicts:
        raise InputError(tr("{rule} learns V, so there is no Q to show.", rule=tr(snapshot.settings.rule.title)))
    return float(snapshot.values[state] if action is None else snapshot.q[state, action])


def _number(name: str, snapshot: Snapshot) -> float:
    """What a caption's field stands for: `{Q(s1,east)}`, `{V(s1)}`, or a name such as `{target}`."""
    if match := re.fullmatch(r"\s*(?:Q\((.+),(.+)\)|V\((.+)\))\s*", name, re.IGNORECASE):
        return value_in(snapshot, *find_pair(snapshot.world, list(filter(None, match.groups()))))
    settings = snapshot.settings
    update = snapshot.update
    key = name.strip().lower().replace("-", "_")
    known: dict[str, Any] = {"steps": snapshot.steps, "episodes": snapshot.episodes, "unchanged": snapshot.stable_for}
    known |= {field: getattr(settings, field) for field in ("alpha", "gamma", "epsilon", "temperature")}
    known |= {field: getattr(update, field, None) for field in _OF_UPDATE}
    if settings.by_count:
        known["alpha"] = update and update.alpha
    if update is not None and update.target is None:  # Monte Carlo has no sum for a single step
        known |= dict.fromkeys(("ahead", "target", "td_error", "new", *["alpha"] * settings.by_count))
    if key not in known:
        advice = tr("To show a brace, write it twice.")
        raise InputError(tr("'{word}' is unknown.", word=name) + f" {hint(key, known)} {advice}")
    if known[key] is None:
        raise InputError(tr("No update gives '{word}' at this step.", word=name))
    return known[key]
