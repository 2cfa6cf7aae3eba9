"""With no world, any name in a table makes a state or an action. These notes point at those that look like slips."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from engine.core.moves import move_called
from engine.i18n import N_, tr
from engine.tables.q_table import Given
from engine.tables.spreadsheet import DASHES
from engine.tables.steps import Written

_MAX_NOTES = 3
_MAX_COMPARED = 2000  # names of each kind
_SUMMARIES = {
    "total",
    "totals",
    "sum",
    "mean",
    "average",
    "avg",
    "max",
    "maximum",
    "maxq",
    "min",
    "best",
    "value",
    "v",
    "v(s)",
    "totale",
    "totali",
    "tot",
    "somma",
    "media",
    "massimo",
    "minimo",
    "valore",
}
_STATE = (
    N_("'{name}' and '{other}' are taken as two states. If they are one, spell them alike."),
    N_("'{name}' in the starting Q is taken as a state. If it only sums up the others, delete its row."),
)
_ACTION = (
    N_("'{name}' and '{other}' are taken as two actions. If they are one, spell them alike."),
    N_("'{name}' in the starting Q is taken as an action. If it only sums up the others, delete it."),
)


def doubtful_names(steps: Sequence[Written], q: Sequence[Given]) -> list[str]:
    states = [name for step in steps for name in (step.state, step.next_state)]
    actions = [name for step in steps for name in (step.action, step.next_action)]
    return [
        *islice(_doubts(states, [cell.state for cell in q], *_STATE, moves=False), _MAX_NOTES),
        *islice(_doubts(actions, [cell.action for cell in q], *_ACTION, moves=True), _MAX_NOTES),
    ]


def _doubts(in_steps: list[str], in_q: list[str], alike: str, summary: str, moves: bool) -> Iterator[str]:
    written = Counter(name for name in (*dict.fromkeys(in_q), *in_steps) if name and name not in DASHES)
    spellings: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for name, times in written.items():
        uses[spellings.setdefault(name.casefold(), name)] += times
    stepped = set(map(str.casefold, in_steps))
    meant: dict[str, str] = {}  # by bare name, the commoner first
    mistyped: dict[str, str] = {}  # by each slip of those
    for name, times in uses.most_common(_MAX_COMPARED):
        bare = _bare(name)
        key = (moves and move_called(bare)) or bare
        slips = _slips(bare)
        near = [mistyped.get(bare), *map(meant.get, slips)] if times == 1 else []
        if bare in _SUMMARIES and name.casefold() not in stepped:
            yield tr(summary, name=name)
        elif other := next(filter(None, [meant.get(key), *near]), None):
            yield tr(alike, name=name, other=other)
        meant[bare] = meant.setdefault(key, name)
        mistyped |= dict.fromkeys(slips, name)


def _bare(name: str) -> str:
    """Without accents, blanks, quotes and a closing stop. A prime stays, since s and s' are two states."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    kept = "".join(c for c in letters if c not in ' _"' and unicodedata.category(c) not in ("Mn", "Cf"))
    return kept.rstrip(".,;:!?") or name


def _slips(word: str) -> list[str]:
    """A word with a letter dropped, or two swapped. Short names and numbered ones differ so little on purpose."""
    if not (4 <= len(word) <= 20 and word.isalpha()):
        return []
    dropped = [word[:at] + word[at + 1 :] for at in range(1, len(word))]
    return dropped + [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
