"""An exercise as a printable sheet, with its key on a page of its own."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from html import escape

import numpy as np
from PySide6.QtCore import QSizeF, Qt

from app.board.drawing import Drawing
from app.board.graph import GraphFigure
from app.board.grid import GridFigure
from app.board.painter import figure_of, paint_board
from app.board.scene import Scene
from app.export.drawings import board_size
from app.export.pages import BODY, document_pdf, formula_block, side_by_side, stacked, text_block
from app.style import theme
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Floats
from engine.core.moves import ARROWS
from engine.errors import InputError
from engine.explain.updates import rule_line
from engine.explain.worked import WorkedSolution
from engine.formula.symbols import action_sign, action_word
from engine.homework.worksheet import Exercise
from engine.i18n import N_, number, tr
from engine.process.snapshot import Snapshot
from engine.settings import OF_ALGORITHMS, SCHEDULE_HELP, SETTINGS, Settings

_MAX_COLUMNS = 12  # of actions; with more, the table has a row for each entry
_MAX_DRAWN = 16  # cells along a side, or half as many states of a graph
_BOARD_HEIGHT = 250
_KEY_INDENT = 76  # of the sums, beside the steps' numbers
_LONG_NAME = 18  # characters
_DECAYS = ("alpha_decay", "epsilon_decay")


def worksheet_pdf(exercise: Exercise) -> bytes:
    """The PDF of an exercise: its questions, and then its answer key on a new page."""
    settings = exercise.settings
    if "behaviour" in _settings_that_count(settings) and settings.acting.has_table:
        raise InputError(tr("A worksheet does not show the policy table. Choose another behaviour."))
    footer = f"{exercise.world.title} · {tr(settings.rule.title)} · {tr('Seed')} {settings.seed}"
    with theme.for_print():
        return document_pdf([list(_questions(exercise)), list(_key(exercise))], footer)


def _questions(exercise: Exercise) -> Iterator[Drawing]:
    yield _heading(tr("Exercise"), exercise)
    yield text_block(f"<br>{tr('Name')} {'_' * 54} &nbsp; {tr('Date')} {'_' * 22}")
    yield _rule(exercise.settings)
    yield text_block("<br>" + tr("The agent starts from these values. A terminal state is worth 0."))
    yield from _with_board(exercise, text_block(_values_table(exercise, exercise.q), shrink_wrap=True))
    task = tr("It takes the steps below. Apply the rule to each in turn, always using the newest values.")
    yield text_block(f"<br><b>1.</b> {task}{_steps_table(exercise)}")
    if not exercise.settings.rule.learns_v:
        task = tr("After the last step, which action is greedy in each of these states?")
        blanks = (f"{_unbroken(exercise.world.state_label(state))}:&nbsp;{'_' * 12}" for state in _acted_in(exercise))
        yield text_block(f'<br><b>2.</b> {task}<p style="line-height:170%">{" &nbsp; &nbsp; ".join(blanks)}</p>')


def _key(exercise: Exercise) -> Iterator[Drawing]:
    world = exercise.world
    yield _heading(tr("Answer key"), exercise)
    yield _rule(exercise.settings)
    solution = WorkedSolution(exercise.steps, world)
    for index in range(len(exercise.steps)):
        step = text_block(
            f'<span style="color:{theme.current().faint}">{tr("Step")} {index + 1}</span>', shrink_wrap=True
        )
        first, *others = _working(solution, index)
        yield stacked([side_by_side(step, first), *others])
    caption = tr("The values at the end, with those that changed in bold:")
    yield text_block(f"<br>{caption}{_values_table(exercise, exercise.final_q)}", shrink_wrap=True)
    if not exercise.settings.rule.learns_v:
        answers = []
        for state in _acted_in(exercise):
            best = np.flatnonzero(
                np.isclose(exercise.final_q[state], np.nanmax(exercise.final_q[state]), rtol=1e-12, atol=1e-12)
            )
            actions = " = ".join(_action(exercise, state, slot) for slot in best.tolist())
            answers.append(f"{_unbroken(world.state_label(state))}:&nbsp;<b>{_unbroken(actions)}</b>")
        yield text_block(f"<br>{tr('The greedy actions:')}<br>{' &nbsp; &nbsp; '.join(answers)}")


def _working(solution: WorkedSolution, index: int) -> Iterator[Drawing]:
    """The lines of the key for one step."""
    row = solution.rows[index]
    working = solution.working(index)
    yield formula_block(working.sum, 16, indent=_KEY_INDENT)
    if row.update is None:
        return
    yield formula_block(working.parts, 12, indent=_KEY_INDENT)
    style = f"margin-left:{_KEY_INDENT}px; font-size:11px; color:{theme.current().faint}"
    yield text_block(f'<p style="{style}">{escape(working.reason)}</p>')
    for update in row.others:
        yield formula_block(solution.other_working(index, update).sum, 14, indent=_KEY_INDENT)


def _heading(kind: str, exercise: Exercise) -> Drawing:
    title = escape(f"{kind}: {tr(exercise.settings.rule.title)}")
    return text_block(
        f'<span style="font-size:24px; font-weight:700; color:{theme.current().accent}">{title}</span><br>'
        f'<span style="font-size:15px; color:{theme.current().faint}">{escape(exercise.world.title[:150])}</span>'
    )


def _rule(settings: Settings) -> Drawing:
    """The rule in a shaded box, with all that a student must know to apply it."""
    colours = theme.current()
    rule = rule_line(settings)
    names = _settings_that_count(settings)
    given = (f"{tr(SETTINGS[name].label)} = {_setting(settings, name)}" for name in names)
    notes = list(LEARNERS[settings.algorithm].instructions(settings.options))
    notes += [SETTINGS[name].help for name in names if name in _DECAYS or name in OF_ALGORITHMS]
    notes += [SCHEDULE_HELP[settings.get(name)] for name in names if settings.get(name) in SCHEDULE_HELP]
    if "epsilon" in names:
        notes.append(N_("A random action may be the best one too."))
    small_print = ""
    if notes:
        text = escape(" ".join(tr(note) for note in notes))
        small_print = f'<p style="font-size:11px">{text}</p>'
    below = text_block(
        '<table width="100%" cellpadding="6"><tr><td align="center">'
        f"<p>{' &nbsp; &nbsp; &nbsp; '.join(map(_unbroken, given))}</p>{small_print}</td></tr></table>"
    )
    return stacked([formula_block(rule, 20, centred=True), below], padding=8, fill=colours.window)


def _settings_that_count(settings: Settings) -> list[str]:
    """The steps are given, so the behaviour counts only where the rule averages over it."""
    names = ["alpha", "gamma", "alpha_decay", *LEARNERS[settings.algorithm].given_settings(settings.options)]
    return [name for name in names if settings.uses(name) and not (name in _DECAYS and settings.get(name) == 1)]


def _setting(settings: Settings, name: str) -> str:
    value = settings.get(name)
    choices = SETTINGS[name].choices
    if isinstance(value, str):
        return tr(choices[value]) if choices else value
    if value is True:
        return tr("yes")
    return number(value, 12)


def _with_board(exercise: Exercise, table: Drawing) -> list[Drawing]:
    """The board goes beside the table or above it, if the world is small enough to draw."""
    world = exercise.world
    figure = figure_of(exercise.world)
    small_grid = isinstance(figure, GridFigure) and max(figure.rows, figure.columns) <= _MAX_DRAWN
    if not small_grid and not (isinstance(figure, GraphFigure) and world.size <= _MAX_DRAWN / 2):
        return [table]
    bare = Snapshot(
        world=world,
        settings=exercise.settings,
        q=exercise.q,
        values=np.zeros(world.size),
        best=np.zeros(world.size, int),
        visits=np.ones_like(world.slots),
    )
    scene = Scene(bare, "policy")  # with no best actions, this view is the map alone
    natural = board_size(scene)
    keep = Qt.AspectRatioMode.KeepAspectRatio
    beside = QSizeF(BODY.width() - table.size.width() - 20, _BOARD_HEIGHT)
    fits = natural.scaled(beside, keep).width() >= 0.62 * natural.scaled(BODY.width(), _BOARD_HEIGHT, keep).width()
    paint = partial(paint_board, scene=scene)
    if fits:
        return [side_by_side(table, Drawing(beside, paint))]
    return [Drawing(QSizeF(BODY.width(), _BOARD_HEIGHT * 0.7), paint), table]


def _values_table(exercise: Exercise, q: Floats) -> str:
    world = exercise.world
    states = exercise.states

    def value(state: int, slot: int | None) -> str:
        if slot is None:
            return "–"
        text = number(q[state, slot], 8)
        if q[state, slot] != exercise.q[state, slot]:
            return f"<b>{text}</b>"
        return text

    names = {state: _unbroken(world.state_label(state)) for state in states}
    actions = world.actions_of
    if exercise.settings.rule.learns_v:
        return _table([tr("state"), "V"], ([names[s], value(s, min(actions(s).values()))] for s in states))
    used = [world.actions[index] for index in np.unique(world.slots[states]).tolist() if index >= 0]
    if len(used) > _MAX_COLUMNS:
        entries = ([names[s], _unbroken(name), value(s, slot)] for s in states for name, slot in actions(s).items())
        return _table([tr("state"), tr("action"), "Q"], entries)
    signs = {name: action_sign(world, state, slot) for state in states for name, slot in actions(state).items()}
    rows = ([names[state], *(value(state, actions(state).get(name)) for name in used)] for state in states)
    return _table(["Q", *(signs[name] for name in used)], rows)


def _steps_table(exercise: Exercise) -> str:
    world = exercise.world
    algorithm = LEARNERS[exercise.settings.algorithm]
    given = [tr("step"), tr("episode"), "s", "a", "r", "s′"]
    if algorithm.needs_next_action:
        given.append("a′")
    answers = [tr(algorithm.target_heading), tr("new value")]
    rows = []
    for step in exercise.steps:
        next_state = world.state_label(step.next_state)
        if step.terminal:
            next_state += f" ({tr('terminal')})"
        elif step.cut_off and algorithm.waits_for_episode_end:
            next_state += f" ({tr('cut off; the rest is worth {value}', value=number(step.next_value))})"
        elif step.cut_off:
            next_state += f" ({tr('cut off')})"
        action = _action(exercise, step.state, step.action)
        cells = [
            str(step.number),
            str(step.episode),
            world.state_label(step.state),
            action,
            number(step.reward, 8),
            next_state,
        ]
        if step.next_action is not None:
            cells.append(_action(exercise, step.next_state, step.next_action))
        elif algorithm.needs_next_action:
            cells.append("–")
        if not world.has_actions:
            del cells[given.index("a")]
        rows.append([*map(_compact, cells), "", ""])
    if not world.has_actions:
        given.remove("a")
    return _table([*given, *answers], rows, blanks=len(answers))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], blanks: int = 0) -> str:
    """The headings are plain text, and the cells markup. The last `blanks` columns get room to write in."""
    colours = theme.current()
    first_blank = len(headings) - blanks
    widths = [""] * first_blank + ['width="16%"'] * blanks
    padding = "3px 13px"
    table_width = ""
    if blanks:
        padding = "8px 4px"
        table_width = 'width="100%"'
    style = f'align="center" valign="middle" style="border:1px solid {colours.line}; padding:{padding}"'
    head = "".join(
        f'<td {style} {width} bgcolor="{colours.window}"><b>{_unbroken(text)}</b></td>'
        for text, width in zip(headings, widths, strict=True)
    )
    body = "".join("<tr>" + "".join(f"<td {style}>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<table {table_width} style="border-collapse:collapse; margin-top:8px"><tr>{head}</tr>{body}</table>'


def _action(exercise: Exercise, state: int, slot: int) -> str:
    arrow = ARROWS.get(exercise.world.action_name(state, slot))
    word = action_word(exercise.world, state, slot)
    return f"{arrow}\xa0{word}" if arrow else word


def _acted_in(exercise: Exercise) -> list[int]:
    return sorted({step.state for step in exercise.steps})


def _compact(text: str) -> str:
    if len(text) > _LONG_NAME:
        return f'<span style="font-size:10px">{escape(text)}</span>'
    return _unbroken(text)


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")
