"""The set-ups that `--algorithm`, `--vary` and `--study` ask for."""

import re
from collections.abc import Sequence

from app.cli.output import note
from engine.compare.experiment import along, variations
from engine.compare.plan import COMPARABLE
from engine.core.mdp import World
from engine.errors import InputError, located
from engine.settings import SETTINGS, Settings, checked, with_files_read

SHARED = tuple(name for name in COMPARABLE if name != "algorithm")


def setups_from(
    world: World, changes: dict[str, object], *, algorithms: Sequence[str], vary: Sequence[str], study: str | None
) -> tuple[list[Settings], str]:
    """The set-ups that the options ask for, and the name of the setting that is studied, if one is."""
    varied: list[tuple[str, list[object]]] = []
    if algorithms:
        varied.append(("algorithm", list(algorithms)))
    varied += [_values("--vary", text) for text in vary]
    studied = []
    if study is not None:
        studied.append(_values("--study", study))
    names = [*changes, *(name for name, _ in varied + studied)]
    # The study's first value is given at once, as it may bear on the defaults of other settings.
    setups = variations(world, changes | {name: values[0] for name, values in studied}, dict(varied))
    axis = ""
    for name, values in studied:
        axis = name
        setups = along(setups, name, values)
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name.replace('_', '-')} is given more than once. Set it, vary it or study it.")
        if not any(setup.uses(name) for setup in setups):
            note(f"{name.replace('_', '-')} has no effect with these settings.")
    return setups, axis


def _values(option: str, text: str) -> tuple[str, list[object]]:
    """Read `alpha=0.1,0.5`, or `alpha=0,1;0,5` from those who write decimal commas."""
    key, _, listed = text.partition("=")
    words = [word.strip() for word in listed.split(";" if ";" in listed else ",")]
    if key.strip().lower() not in ("weights", "without"):  # for which nothing is a value too
        words = list(filter(None, words))
    with located(f"{option} {text}"):
        if not any(words):
            raise InputError("Give a setting and its values, as in planning-steps=0,5,50.")
        if any(re.fullmatch(r"0\d+", word) for word in words):
            raise InputError("A comma has cut a number in two. Write it without one, as in 1000 or 0.05.")
        pairs = [checked(with_files_read({key.strip().lower(): word})) for word in words]
        (name,) = pairs[0]
        values = [pair[name] for pair in pairs]
        if name not in (*SHARED, "algorithm"):
            raise InputError("This setting plays no part in a comparison.")
        if len(set(values)) < len(values):
            message = "A value is there twice."
            if SETTINGS[name].kind is float:
                message += " With decimal commas, put semicolons between the values."
            raise InputError(message)
    return name, values
