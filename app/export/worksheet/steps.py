"""A learner's exercise on paper: the table of steps, and each update worked out."""

from collections.abc import Iterator
from html import escape

import numpy as np

from app.board.drawing import Drawing
from app.export.pages import formula_block, text_block
from app.export.worksheet import blocks
from app.export.worksheet.blocks import KEY_INDENT, SPACER, action_text, compact, table, unbroken
from app.style import theme
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Floats
from engine.explain.updates import rule_line
from engine.explain.worked import WorkedSolution
from engine.formula.symbols import action_sign
from engine.homework.worksheet.steps import StepExercise
from engine.i18n import number, tr

_MAX_COLUMNS = 12  # of actions; with more, each state has a list of its actions
_PER_LINE = 10  # actions in such a list
_MAP_HEIGHT = 240


def questions(exercise: StepExercise) -> Iterator[Drawing]:
    """The student's sheet, below its heading."""
    world = exercise.world
    yield blocks.rule_box([rule_line(exercise.settings, exercise.world.whole)], exercise, with_notes=True)
    values = text_block(tr("The values at the start:") + _values_table(exercise, exercise.q), shrink_wrap=True)
    yield from blocks.with_map(exercise, values, _MAP_HEIGHT)
    task = tr("The agent takes the steps below. Apply the rule to each in turn, always using the newest values.")
    yield blocks.question(1, task, _steps_table(exercise))
    next_question = 2
    if exercise.final_entries:
        names = (f"{_entry_name(exercise, *entry)} =" for entry in exercise.final_entries)
        yield blocks.question(next_question, tr("What are these values after the last step?"), blocks.blanks(names))
        next_question += 1
    if exercise.greedy_states:
        task = tr("After the last step, which action is greedy in each of these states?")
        names = (f"{world.state_label(state)}:" for state in exercise.greedy_states)
        yield blocks.question(next_question, f"{task} {tr('If several tie, give them all.')}", blocks.blanks(names))


def key(exercise: StepExercise) -> Iterator[Drawing]:
    """The answer key, below its heading."""
    yield blocks.rule_box([rule_line(exercise.settings, exercise.world.whole)], exercise, with_notes=False)
    solution = WorkedSolution(exercise.steps, exercise.world)
    for index in range(len(exercise.steps)):
        yield blocks.labelled(f"{tr('Step')} {index + 1}", list(_working(solution, index)))
    caption = tr("The values at the end, with those that changed in bold:")
    yield text_block(f"<br>{caption}{_values_table(exercise, exercise.final_q)}", shrink_wrap=True)
    if exercise.greedy_states:
        rows = ((state, exercise.final_q[state]) for state in exercise.greedy_states)
        yield blocks.greedy_actions(tr("The greedy actions:"), exercise.world, rows)


def _working(solution: WorkedSolution, index: int) -> Iterator[Drawing]:
    """The lines of the key for one step."""
    row = solution.rows[index]
    working = solution.working(index)
    yield formula_block(working.sum, 16, indent=KEY_INDENT)
    if row.update is None:
        return
    yield formula_block(working.parts, 12, indent=KEY_INDENT)
    style = f"margin-left:{KEY_INDENT}px; font-size:11px; color:{theme.current().faint}"
    yield text_block(f'<p style="{style}">{escape(working.reason)}</p>')
    for update in row.others:
        yield formula_block(solution.other_working(index, update).sum, 14, indent=KEY_INDENT)


def _entry_name(exercise: StepExercise, state: int, slot: int) -> str:
    world = exercise.world
    if exercise.settings.rule.learns_v or not world.has_actions:
        return f"V({world.state_label(state)})"
    return f"Q({world.state_label(state)}, {action_sign(world, state, slot)})"


def _values_table(exercise: StepExercise, q: Floats) -> str:
    world = exercise.world
    states = exercise.states

    def value(state: int, slot: int | None) -> str:
        if slot is None:
            return "–"
        text = number(q[state, slot], 8)
        if q[state, slot] != exercise.q[state, slot]:
            return f"<b>{text}</b>"
        return text

    names = {state: unbroken(world.state_label(state)) for state in states}
    actions = world.actions_of
    if exercise.settings.rule.learns_v or not world.has_actions:
        symbol = "V" if exercise.settings.rule.learns_v else "Q"
        return table([tr("state"), symbol], ([names[s], value(s, min(actions(s).values()))] for s in states))
    used = [world.actions[index] for index in np.unique(world.slots[states]).tolist() if index >= 0]
    if len(used) > _MAX_COLUMNS:
        lists = []
        for state in states:
            items = [
                f"<i>{unbroken(action_text(world, state, slot))}</i>:&nbsp;{value(state, slot)}"
                for slot in actions(state).values()
            ]
            lines = (SPACER.join(items[first : first + _PER_LINE]) for first in range(0, len(items), _PER_LINE))
            lists.append([names[state], f'<span style="font-size:11px">{"<br>".join(lines)}</span>'])
        return table([tr("state"), f"{tr('action')}: Q"], lists)
    signs = {name: action_sign(world, state, slot) for state in states for name, slot in actions(state).items()}
    rows = ([names[state], *(value(state, actions(state).get(name)) for name in used)] for state in states)
    return table(["Q", *(signs[name] for name in used)], rows)


def _steps_table(exercise: StepExercise) -> str:
    world = exercise.world
    algorithm = LEARNERS[exercise.settings.algorithm]
    given = [tr("step"), tr("episode"), "s", "a", "r", "s′"]
    if not world.has_actions:
        given.remove("a")
    elif algorithm.needs_next_action:
        given.append("a′")
    answers = [tr(algorithm.target_heading), tr("new value")]
    rows = []
    for step in exercise.steps:
        ending = ""
        if step.terminal:
            ending = tr("terminal")
        elif step.cut_off and algorithm.waits_for_episode_end:
            ending = tr("cut off; the rest is worth {value}", value=number(step.next_value))
        elif step.cut_off:
            ending = tr("cut off")
        cells = {
            tr("step"): str(step.number),
            tr("episode"): str(step.episode),
            "s": compact(world.state_label(step.state)),
            "a": compact(action_text(world, step.state, step.action)),
            "r": number(step.reward, 8),
            "s′": compact(world.state_label(step.next_state)),
            "a′": "–",
        }
        if ending:
            cells["s′"] += " " + compact(f"({ending})")
        if step.next_action is not None:
            cells["a′"] = compact(action_text(world, step.next_state, step.next_action))
        rows.append([*(cells[column] for column in given), "", ""])
    return table([*given, *answers], rows, n_blank=len(answers), padding=7)
