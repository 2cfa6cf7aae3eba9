"""Exercises to be done by hand, with their keys: one, or a different one for each student of a class."""

import secrets
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from engine.core.mdp import World
from engine.core.work import finish
from engine.errors import InputError
from engine.homework.worksheet.exercise import Exercise
from engine.homework.worksheet.rules import why_no_sheet
from engine.homework.worksheet.steps import StepExercises
from engine.homework.worksheet.sweeps import SweepExercises
from engine.i18n import count, tr
from engine.parsing.spreadsheet import Cell
from engine.settings import SETTINGS, Settings, checked, settings_for

MAX_STEPS = 20
MAX_COPIES = 500
USUAL_STEPS = 6
_MAX_REPEATS = 50  # of sheets that the set has already, one after another


@dataclass(frozen=True, eq=False)
class ClassSet:
    """Sheets that all differ. The seed in `settings` makes them again, so it is for the lecturer alone."""

    settings: Settings
    sheets: list[Exercise]

    def answer_rows(self) -> Iterator[list[Cell]]:
        """The table for marking: headings, and then a row for each answer of each sheet."""
        yield [
            tr("code"),
            tr("sheet"),
            tr("question"),
            tr("step"),
            tr("state"),
            tr("action"),
            tr("target"),
            tr("answer"),
            tr("seed"),
        ]
        for place, sheet in enumerate(self.sheets, 1):
            code = sheet.code
            for answer in sheet.answers():
                yield [code, place, *map(_without_noise, answer), self.settings.seed]


def sheet_settings(world: World, changes: Mapping[str, object] | None = None) -> Settings:
    """Unless the `changes` say otherwise, α is ½, γ has one decimal, and the seed is one that nobody can guess."""
    if world.axes:
        reason = tr("This world's states are real numbers, and a worksheet needs a table of them.")
        raise InputError(f"{reason} {tr('Choose a grid or a graph, such as the gridworld.')}")
    own = settings_for(world, changes)
    gamma = int(own.gamma * 10 + 1e-9) / 10 or own.gamma  # a cut to 0 would leave nothing to look ahead to
    seed = secrets.randbelow(int(SETTINGS["seed"].high) + 1)
    friendly = {"algorithm": own.algorithm, "alpha": 0.5, "gamma": gamma, "seed": seed}
    return Settings().changed(friendly | checked(changes or {}) | {"until_stable": None})


def make_class_set(
    world: World, changes: Mapping[str, object] | None = None, length: int | None = None, copies: int = 1
) -> ClassSet:
    """`draw_class_set`, carried to its end."""
    return finish(draw_class_set(world, changes, length, copies))


def draw_class_set(
    world: World, changes: Mapping[str, object] | None, length: int | None, copies: int
) -> Generator[float, None, ClassSet]:
    """Make different sheets, yielding the share that is done. With one seed, a larger set begins like a smaller one.

    Args:
        world: Where the exercises are set.
        changes: Settings, over those of `sheet_settings`.
        length: A learner's steps, or the most states that a planner updates. By default, what suits one page.
        copies: How many sheets.

    Raises:
        InputError: A sheet could not show all that the rule needs, or there are not so many different ones.
    """
    if length is not None and not 1 <= length <= MAX_STEPS:
        raise InputError(tr("An exercise has from 1 to {most} steps.", most=MAX_STEPS))
    if not 1 <= copies <= MAX_COPIES:
        raise InputError(tr("A class set has from 1 to {most} sheets.", most=MAX_COPIES))
    settings = sheet_settings(world, changes)
    if reason := why_no_sheet(settings):
        raise InputError(reason)
    rng = np.random.default_rng(settings.seed)
    source: SweepExercises | StepExercises
    if settings.rule.plans:
        source = SweepExercises(world, settings, length, rng)
    else:
        source = StepExercises(world, settings, length or USUAL_STEPS, rng)
    sheets: dict[str, Exercise] = {}
    while len(sheets) < copies:
        yield len(sheets) / copies
        for _ in range(_MAX_REPEATS):
            sheet = source.draw()
            if sheet.code not in sheets:
                sheets[sheet.code] = sheet
                break
        else:
            finding = tr("Different sheets found with these settings: only {found}.", found=count(len(sheets)))
            raise InputError(f"{finding} {tr('Ask for fewer copies or more steps, or leave out the starting Q.')}")
    return ClassSet(settings, list(sheets.values()))


def _without_noise(cell: Cell) -> Cell:
    """3.98 for 3.9800000000000004."""
    if isinstance(cell, float):
        return float(f"{round(cell, 12):.12g}")
    return cell
