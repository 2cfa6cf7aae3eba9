"""A planner's exercise on paper: the table of outcomes, and each sum worked out."""

from collections.abc import Iterator, Sequence

from app.board.drawing import Drawing
from app.export.pages import formula_block, stacked, text_block
from app.export.worksheet import blocks
from app.export.worksheet.blocks import KEY_INDENT, Tall, action_text, compact, table, unbroken
from engine.core.mdp import Outcome, World
from engine.explain.state_backups import action_sum_line, state_backup_line
from engine.explain.sums import RULES, weight
from engine.formula.rounding import bracketed
from engine.formula.terms import Line, Role, Term, line
from engine.homework.worksheet.sweeps import GIVEN_FIGURES, SHORT_NAME, SweepExercise
from engine.i18n import number, tr
from engine.planning.bellman import Q_FROM_V
from engine.process.planning_progress import Backup

_MAP_HEIGHT = 200
_LOW_MAP_HEIGHT = 150
_FEW_ROWS = 13  # of outcomes; with more, the map is low, so that the sheet still fits a page
_MAX_ROWS = 20  # of one table; a longer one is divided between two states, so that it can go on to another page
_V = Term("V(s)", Role.OLD)


def questions(exercise: SweepExercise) -> Iterator[Drawing]:
    """The student's sheet, below its heading."""
    yield blocks.rule_box(_formulas(exercise), exercise, with_notes=True)
    n_rows = sum(map(len, exercise.model.values()))
    map_height = _MAP_HEIGHT if n_rows <= _FEW_ROWS else _LOW_MAP_HEIGHT
    yield from blocks.with_map(exercise, text_block(_given_tables(exercise), shrink_wrap=True), map_height)
    label = exercise.world.state_label
    next_question = 1
    if exercise.is_round:
        task = tr("Evaluate π: write the equation of V for each of these states, from the table below, and solve them.")
        yield blocks.question(next_question, task, blocks.blanks(f"V({label(state)}) =" for state in exercise.model))
        next_question += 1
    first, *others = _outcome_tables(exercise)
    yield blocks.question(next_question, _task(exercise), first)
    yield from map(text_block, others)
    if exercise.greedy_backups:
        task = tr("Which action gives the max in each of these states?")
        if exercise.is_round:
            task = tr("Improve π: which action does it now take in each of these states?")
        names = (f"{label(backup.state)}:" for backup in exercise.greedy_backups)
        yield blocks.question(next_question + 1, f"{task} {tr('If several tie, give them all.')}", blocks.blanks(names))


def key(exercise: SweepExercise) -> Iterator[Drawing]:
    """The answer key, below its heading."""
    world = exercise.world
    yield blocks.rule_box(_formulas(exercise), exercise, with_notes=False)
    caption = tr("The greedy actions:")
    if exercise.is_round:
        caption = tr("The improved policy:")
        yield text_block(f"<b>1.</b> {tr('The equations of π, and their solution:')}")
        for state in exercise.model:
            yield formula_block(_equation(exercise, state), 14, indent=KEY_INDENT / 2)
        solution = [term for backup in exercise.backups for term in _solved(world, backup)]
        yield formula_block(tuple(solution), 16, indent=KEY_INDENT / 2)
        yield text_block(f"<b>2.</b> {tr('Q from these values:')}")
    for backup in exercise.backups:
        lines = [text_block(f"<b>{compact(world.state_label(backup.state))}</b>")]
        if exercise.is_round or len(backup.sums) > 1:
            sums = (action_sum_line(backup, each, world) for each in backup.sums)
            lines += [formula_block(each, 13, indent=KEY_INDENT / 2) for each in sums]
        if not exercise.is_round:
            lines.append(formula_block(state_backup_line(backup, world)[0], 15, indent=KEY_INDENT / 2))
        yield stacked(lines)
    if exercise.greedy_backups:
        rows = ((backup.state, exercise.q_row(backup)) for backup in exercise.greedy_backups)
        yield blocks.greedy_actions(caption, world, rows)


def _formulas(exercise: SweepExercise) -> list[Line]:
    if not exercise.world.has_actions:
        return [RULES["reward process"]]
    followed = Term("Q(s,π(s))", Role.NEXT_VALUE)
    if exercise.is_round:
        second = (*line("<v> = <q>            ", v=_V, q=followed), *RULES["improve"])
    elif exercise.policy:
        second = line("<v> ← <q>", v=_V, q=followed)
    else:
        second = line("<v> ← maxₐ <q>", v=_V, q=Term("Q(s,a)", Role.NEXT_VALUE))
    return [RULES[Q_FROM_V], second]


def _task(exercise: SweepExercise) -> str:
    if exercise.is_round:
        sentences = [tr("Work out Q for every action, from the values that you found and those given.")]
    elif exercise.settings.options["in_place"]:
        sentences = [tr("Make one sweep over these states, in place: from the top down, use each new V at once.")]
    else:
        sentences = [tr("Make one sweep over these states. Every sum uses the values at the start, never a new one.")]
    sentences.append(tr("Each outcome gives its probability P, the next state s′ and the expected reward R."))
    if any(not exercise.world.actions_of(term.next_state) for each in exercise.backups for term in each.terms):
        sentences.append(tr("† marks a terminal state."))
    return " ".join(sentences)


def _given_tables(exercise: SweepExercise) -> str:
    """V and the policy, side by side."""
    world = exercise.world
    parts = []
    if exercise.is_round:
        rows = [
            [unbroken(world.state_label(state)), unbroken(action_text(world, state, slot))]
            for state, slot in exercise.policy.items()
        ]
        parts.append(tr("The policy:") + table(["s", "π(s)"], rows))
    if states := exercise.given_states:
        cells = [[unbroken(world.state_label(state)), number(exercise.v[state], GIVEN_FIGURES)] for state in states]
        height = max(4, -(-len(cells) // 3))
        n_pairs = -(-len(cells) // height)
        height = -(-len(cells) // n_pairs)
        cells += [["", ""]] * (height * n_pairs - len(cells))
        rows = [[text for pair in cells[row::height] for text in pair] for row in range(height)]
        caption = tr("Values that stay fixed:") if exercise.is_round else tr("The values at the start:")
        parts.append(caption + table(["s", "V"] * n_pairs, rows))
    columns = "".join(f'<td style="padding-right:16px; white-space:nowrap">{part}</td>' for part in parts)
    return f"<table><tr>{columns}</tr></table>"


def _outcome_tables(exercise: SweepExercise) -> Iterator[str]:
    """A row for each action, with room for its sum, and for each state's new V."""
    world = exercise.world
    asks_q = exercise.is_round or bool(exercise.greedy_backups)
    given = ["s", tr("outcomes (P; s′; R)")]
    if world.has_actions:
        given.insert(1, "π(s)" if exercise.policy and not exercise.is_round else "a")
    answers = []
    if asks_q:
        answers.append("Q(s,a)")
    if not exercise.is_round:
        answers.append(tr("new V"))
    rows: list[list[str | Tall | None]] = []
    for state, actions in exercise.model.items():
        if rows and len(rows) + len(actions) > _MAX_ROWS:
            yield table([*given, *answers], rows, n_blank=len(answers), padding=4)
            rows = []
        for index, (slot, outcomes) in enumerate(actions.items()):
            row: list[str | Tall | None] = [None if index else Tall(compact(world.state_label(state)), len(actions))]
            if world.has_actions:
                row.append(compact(action_text(world, state, slot)))
            row.append(_outcomes(world, outcomes))
            if asks_q:
                row.append("")
            if not exercise.is_round:
                row.append(None if index else Tall("", len(actions)))
            rows.append(row)
    yield table([*given, *answers], rows, n_blank=len(answers), padding=4)


def _outcomes(world: World, outcomes: Sequence[Outcome]) -> str:
    texts = []
    for probability, next_state, reward in outcomes:
        name = world.state_label(next_state)
        if not world.actions_of(next_state):
            name += "†"
        texts.append(unbroken(f"({weight(probability)[0]}; {name}; {number(reward, GIVEN_FIGURES)})"))
    is_long = any(len(world.state_label(outcome.next_state)) > SHORT_NAME for outcome in outcomes)
    return f'<span style="font-size:{10 if is_long else 12}px">{" &nbsp; ".join(texts)}</span>'


def _equation(exercise: SweepExercise, state: int) -> Line:
    """V(s) under the policy, with numbers for all but the unknown values."""
    world = exercise.world
    gamma = number(exercise.settings.gamma, 12)
    terms = [Term(f"V({world.state_label(state)})", Role.OLD)]
    for index, (probability, next_state, reward) in enumerate(exercise.model[state][exercise.policy[state]]):
        value = bracketed(number(exercise.v[next_state], GIVEN_FIGURES))
        if next_state in exercise.model:
            value = f"V({world.state_label(next_state)})"
        terms.append(Term(" +\xa0" if index else " = "))
        terms += line(
            f"[<r>\xa0+\xa0{gamma}\xa0·\xa0<v>]\xa0·\xa0<p>",
            r=Term(number(reward, GIVEN_FIGURES), Role.REWARD),
            v=Term(value, Role.NEXT_VALUE),
            p=Term(weight(probability)[0], Role.PROBABILITY),
        )
    return tuple(terms)


def _solved(world: World, backup: Backup) -> Line:
    name = Term(f"V({world.state_label(backup.state)})", Role.OLD)
    return name, Term("\xa0=\xa0"), Term(number(backup.old, 5), Role.OLD), Term("        ")
