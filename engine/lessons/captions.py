"""A caption's fields, such as `{Q(s1,east)}` or `{target}`, and the numbers that they stand for."""

import re
from collections.abc import Mapping

from engine.algorithms.registry import LEARNERS
from engine.core.reading import Text
from engine.errors import InputError, hint
from engine.formula.rounding import is_short
from engine.i18n import count, in_language, number, tr
from engine.lessons.file import find_pair
from engine.process.snapshot import Snapshot

_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")  # a doubled brace stands for itself


def numbers_for(caption: Text, snapshot: Snapshot) -> dict[str, float]:
    """The number for each field of a caption, in all its languages."""
    texts = [caption] if isinstance(caption, str) else caption.values()
    return {name: _number(name, snapshot) for text in texts for name in _FIELD.findall(text) if name}


def filled(caption: Text, numbers: Mapping[str, float]) -> str:
    """The caption in the user's language, with its fields replaced by their numbers."""

    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        value = numbers[match[1]]
        if isinstance(value, int):
            return count(value)
        figures = 8 if is_short(value) else 4
        return number(value, figures)

    return _FIELD.sub(fill, in_language(caption))


def value_in(snapshot: Snapshot, state: int, action: int | None) -> float:
    """Q(state, action), or V(state) where there is no action."""
    if action is None:
        return float(snapshot.values[state])
    if snapshot.settings.rule.learns_v:
        raise InputError(tr("{rule} learns V, so there is no Q to show.", rule=tr(snapshot.settings.rule.title)))
    return float(snapshot.q[state, action])


def _number(name: str, snapshot: Snapshot) -> float:
    """What a caption's field stands for: `{Q(s1,east)}`, `{V(s1)}`, or a name such as `{target}`."""
    if match := re.fullmatch(r"\s*(?:Q\((.+),(.+)\)|V\((.+)\))\s*", name, re.IGNORECASE):
        return value_in(snapshot, *find_pair(snapshot.world, list(filter(None, match.groups()))))
    key = name.strip().lower().replace("-", "_")
    known = _named_numbers(snapshot)
    if key not in known:
        advice = tr("To show a brace, write it twice.")
        raise InputError(tr("'{word}' is unknown.", word=name) + f" {hint(key, known)} {advice}")
    value = known[key]
    if value is None:
        raise InputError(tr("No update gives '{word}' at this step.", word=name))
    return value


def _named_numbers(snapshot: Snapshot) -> dict[str, float | None]:
    """By field; None where this page has no such number."""
    settings = snapshot.settings
    step = snapshot.last_step
    update = None
    if step and LEARNERS[step.algorithm].can_ask(step):
        update = step.update
    numbers: dict[str, float | None] = {
        "steps": snapshot.steps,
        "episodes": snapshot.episodes,
        "unchanged": snapshot.stable_for,
        "alpha": settings.alpha,
        "gamma": settings.gamma,
        "epsilon": settings.epsilon,
        "temperature": settings.temperature,
    }
    for field in ("old", "reward", "episode_steps", "episode_return"):
        numbers[field] = getattr(step, field, None)
    for field in ("target", "td_error", "new"):
        numbers[field] = getattr(update, field, None)
    numbers["next_value"] = None
    if settings.by_count:
        numbers["alpha"] = update.alpha if update else None
    if step and update:
        numbers["old"] = update.old
        numbers["next_value"] = step.next_value
    numbers["ahead"] = numbers["next_value"]  # lessons may use either name
    return numbers
