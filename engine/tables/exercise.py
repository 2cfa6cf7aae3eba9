"""A table of steps and a starting Q, read together into all that a replay needs."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Floats, World
from engine.core.moves import move_called
from engine.core.reading import LARGEST_FILE
from engine.errors import InputError, located, one_of
from engine.i18n import N_, tr
from engine.parsing.files import table_text
from engine.parsing.headings import Role, column_called
from engine.parsing.names import is_index, name_key
from engine.settings import Settings, checked, settings_for, with_files_read
from engine.tables.experience import ExperienceReader
from engine.tables.implied_world import ACTION_READINGS, implied_worlds, match_q_to_steps, world_of_features
from engine.tables.lookup import NameLookup
from engine.tables.misspelt import spelling_notes
from engine.tables.q_forms import LARGEST_Q_FILE, StartingQ, may_be_q, read_q
from engine.tables.q_layout import Vocabulary
from engine.tables.starting_q import filled, given_values, without_marked_actions
from engine.tables.step_columns import might_be
from engine.tables.steps import Experience, GivenStep, StepTable, has_step_headings, read_steps
from engine.values.feature_table import is_table, read_table

TableSource = str | Path  # a table's text, or its file


@dataclass(frozen=True)
class ReplayInput:
    """Given steps, with the world, the settings and the starting Q under which to apply them."""

    world: World
    settings: Settings
    steps: list[Experience]
    q: Floats
    notes: list[str]
    seen_world: World | None  # the world under `--actions seen`, if that was not asked for and has fewer actions


def steps_text(path: Path) -> str:
    """The text of a file of steps."""
    return table_text(path, LARGEST_FILE, has_step_headings)


def q_text(path: Path) -> str:
    """The text of a file with a starting Q."""
    return table_text(path, LARGEST_Q_FILE, may_be_q)


def holds_q(path: Path, largest: int) -> bool:
    """Whether a file of at most `largest` bytes is a Q table, and not a table of steps."""
    try:
        text = table_text(path, largest, has_step_headings)
        if len(text) > largest or has_step_headings(text):
            return False
        q = read_q(text, Vocabulary(states=set(), actions=set(), is_state=is_index, is_action=_is_move))
    except InputError:
        return False
    if any(column_called(entry.action) in (Role.REWARD, Role.NEXT_STATE) for entry in q.entries):
        return False
    if q.numbers_actions and q.numbers_states:  # four or five columns of numbers may be steps, if most are whole
        width = len({entry.action for entry in q.entries})
        states_and_actions = [entry.value or 0.0 for entry in q.entries if entry.action in ("0", "1")]
        return width < 3 or not all(value >= 0 and value.is_integer() for value in states_and_actions)
    return True


def _is_move(name: str) -> bool:
    return move_called(name) is not None


def read_replay_input(
    steps: TableSource,
    *,
    world: World | None = None,
    changes: Mapping[str, object] | None = None,
    q: TableSource | None = None,
    actions: str = "all",
) -> ReplayInput:
    """Read and check the tables. `actions` says which actions a state has where there is no world."""
    actions = one_of("actions", actions, ACTION_READINGS)
    if world is not None and actions != "all":
        raise InputError("actions: " + tr("A world says which actions each state has, so 'seen' needs no world."))
    with _naming(steps):
        table = read_steps(_text(steps, steps_text), has_world=world is not None)
    starting = StartingQ()
    if q is not None:
        with _naming(q):
            starting = read_q(_text(q, q_text), _vocabulary(table, world))
            if world is None:
                match_q_to_steps(starting, table.rows)
    notes = table.notes + starting.notes
    changes = with_files_read(changes or {})
    features = str(changes.get("features", ""))
    seen_model = None
    if world is None and is_table(features):
        with _naming(steps):
            world = world_of_features(table.rows, read_table(features))
    elif world is None:
        notes += spelling_notes(table.rows, starting.entries)
        with _naming(steps):
            readings = implied_worlds(table.rows, starting.entries)
        world = readings[actions]
        seen_model = readings["seen"]
    settings = settings_for(world, changes)
    if q is not None:
        settings.representation.check_starting_table()

    q_lookup = NameLookup(world)
    with _naming(q):
        given = given_values(starting.entries, q_lookup)
        marked_world = without_marked_actions(world, given)
    reader = ExperienceReader(model=world, world=marked_world, learns_v=settings.rule.learns_v)
    with _naming(steps):
        _check_against_settings(table, settings)
        experience = reader.read(table.rows, settings.rule.needs_next_action)
        if experience[0].alpha is not None:
            notes += _alpha_notes(settings, changes, table.rows)
            settings = _with_alpha_column(settings, table.rows, experience)
    if q_lookup.numbered - reader.lookup.numbered:
        with _naming(q):
            raise InputError(tr("The steps use this world's names, so the starting Q must use them too, not numbers."))

    seen_world = None if seen_model is None else without_marked_actions(seen_model, given)
    if seen_world is not None and np.array_equal(seen_world.slots, marked_world.slots):
        seen_world = None
    return ReplayInput(
        world=marked_world,
        settings=settings,
        steps=experience,
        q=filled(given, marked_world, defaults=world.starting_q(settings.initial_q)),
        notes=notes + reader.notes,
        seen_world=seen_world,
    )


def _vocabulary(table: StepTable, world: World | None) -> Vocabulary:
    states = {name_key(row.state) for row in table.rows}
    actions = {name_key(row.action) for row in table.rows}
    all_states = (states | {name_key(row.next_state) for row in table.rows}) - {""}
    all_actions = actions | {name_key(row.next_action) for row in table.rows}
    all_actions.update(map(name_key, world.actions if world else ()))
    if world is not None and all(map(is_index, world.actions)):  # Gymnasium's moves have names too
        state = int(world.available.sum(axis=1).argmax())
        all_actions.update(name_key(world.move_name(state, slot)) for slot in world.actions_of(state).values())
    all_actions.discard("")
    moves = set(map(move_called, all_actions)) - {None}
    lookup = None if world is None else NameLookup(world)

    def is_state(name: str) -> bool:
        return name_key(name) in all_states or (lookup is not None and lookup.has_state(name))

    def is_action(name: str) -> bool:
        if lookup is not None and lookup.is_move_number(name):
            return True
        return name_key(name) in all_actions or (name.casefold() != "v" and move_called(name) in moves)

    return Vocabulary(
        states=states, actions=actions, is_state=is_state, is_action=is_action, is_complete=world is not None
    )


def _check_against_settings(table: StepTable, settings: Settings) -> None:
    """Refuse a column that would change these settings' numbers if it were followed."""
    if table.possible_next_action is not None and settings.rule.needs_next_action:
        raise might_be(table.possible_next_action, Role.NEXT_ACTION)
    if table.gammas - {settings.gamma}:
        message = N_("The column '{name}' differs from the setting. Make the setting agree, or delete the column.")
        raise InputError(tr(message, name=Role.GAMMA))


def _with_alpha_column(settings: Settings, rows: list[GivenStep], steps: list[Experience]) -> Settings:
    """The settings under which each row brings its own α, which no schedule or decay may then change."""
    if not settings.rule.plans and LEARNERS[settings.algorithm].delays_updates:
        for step, following in zip(steps, rows[1:], strict=False):
            if step.goes_on and step.alpha != following.alpha:
                message = N_("{algorithm} updates some steps later, so α must be the same all through an episode.")
                raise InputError(f"{following.place}: " + tr(message, algorithm=tr(settings.rule.title)))
    return settings.changed({"alpha": rows[0].alpha, "alpha_decay": 1})


def _alpha_notes(settings: Settings, changes: Mapping[str, object], rows: list[GivenStep]) -> list[str]:
    """What to say where the table's α and the settings would not give the same numbers."""
    if not settings.uses("alpha"):
        return [tr("These settings use no α, so that column has no effect.")]
    differs = {row.alpha for row in rows} != {settings.get("alpha")} or settings.alpha_decay != 1
    if differs and {"alpha", "alpha_decay"} & set(checked(changes)):
        return [tr("Each row's own α is used, in place of the settings for α.")]
    return []


def _text(source: TableSource, read: Callable[[Path], str]) -> str:
    if isinstance(source, Path):
        return read(source)
    return source


def _naming(source: TableSource | None) -> AbstractContextManager[None]:
    if isinstance(source, Path):
        return located(source)
    return nullcontext()
