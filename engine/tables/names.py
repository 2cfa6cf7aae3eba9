"""Names in a table that is written. CSV has the name, which reads back, and LaTeX has the window's label for it."""

from engine.core.mdp import World


class Labelled(str):
    """A name that the window shows differently."""

    label: str


def labelled(name: str, label: str) -> str:
    """The cell for a name."""
    if label == name:
        return name
    cell = Labelled(name)
    cell.label = label
    return cell


def state_cell(world: World, state: int) -> str:
    """The cell for a state."""
    return labelled(world.state_name(state), world.state_label(state))


def action_cell(world: World, name: str) -> str:
    """The cell for an action. A board's move reads back in any language."""
    title = world.action_title(name)
    if title != name:
        return title
    return labelled(name, world.label(name))
