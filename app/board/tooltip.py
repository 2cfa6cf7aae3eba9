"""The exact figures of a state, for its tooltip on the board."""

from app.board.scene import BoardItem, Scene
from engine.formula.symbols import action_word
from engine.i18n import count, number, tr

_GAP = "   "


def state_tooltip(scene: Scene, row: int, state: int) -> str:
    """A line for the state, and one for each of its actions. `row` is the state's row in the snapshot."""
    snapshot = scene.snapshot
    world = scene.world
    slots = list(world.actions_of(state).values())
    first = [world.state_label(state)]
    if snapshot.settings.learns_values:
        first.append(f"V = {number(snapshot.values[row], 12)}")
    if scene.truth:
        first.append(f"{tr('truth')} {number(scene.truth.values[row], 8)}")
    if snapshot.settings.rule.learns_v or not world.has_actions:
        for slot in slots:  # the trace of a V is kept under the action that was last taken
            first += _memory(scene, BoardItem(state, slot))
    if slots and not world.has_actions:
        return _GAP.join(first + _tries(scene, row, slots[0]))
    lines = [_GAP.join(first)]
    for slot in slots:
        figures = _action_figures(scene, row, state, slot)
        lines.append(f"{action_word(world, state, slot)}:  {_GAP.join(figures + _tries(scene, row, slot))}")
    return "\n".join(lines)


def _action_figures(scene: Scene, row: int, state: int, slot: int) -> list[str]:
    snapshot = scene.snapshot
    figures = []
    if not snapshot.settings.rule.learns_v:
        figures.append(f"Q = {number(snapshot.q[row, slot], 12)}")
        figures += _memory(scene, BoardItem(state, slot))
    if snapshot.preferences is not None and scene.probabilities is not None:
        figures.append(f"h = {number(snapshot.preferences[row, slot], 12)}")
        figures.append(f"π = {number(scene.probabilities[row, slot], 8)}")
    if scene.bonuses is not None:
        figures.append(f"{tr('bonus')} {number(scene.bonuses[row, slot])}")
    if scene.truth:
        figures.append(f"{tr('truth')} {number(scene.truth.q[row, slot], 8)}")
    return figures


def _memory(scene: Scene, item: BoardItem) -> list[str]:
    """What the algorithm keeps for an entry beside its value: two estimates, or a trace."""
    kind, note = scene.notes.get(item, ("", None))
    if kind == "tables":
        letter = "Q" if scene.world.has_actions else "V"
        return [f"{letter}₁ = {number(note[0])}", f"{letter}₂ = {number(note[1])}"]
    if kind == "trace":
        return [f"e = {number(note)}"]
    return []


def _tries(scene: Scene, row: int, slot: int) -> list[str]:
    """A planner tries nothing."""
    if scene.snapshot.settings.rule.plans:
        return []
    return [tr("tries: {count}", count=count(int(scene.snapshot.visits[row, slot])))]
