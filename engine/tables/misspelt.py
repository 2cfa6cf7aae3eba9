"""With no world, any name in a table makes a state or an action. These notes point at those that look misspelt."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from engine.core.moves import move_called
from engine.i18n import N_, tr
from engine.parsing.names import NULLS, name_key, spellings
from engine.tables.q_forms import QEntry
from engine.tables.steps import GivenStep

_MAX_NOTES = 3
_MAX_COMPARED = 2000  # names of each kind
_TWO_STATES = N_("'{name}' and '{other}' are taken as two states. If they are one, spell them alike.")
_TWO_ACTIONS = N_("'{name}' and '{other}' are taken as two actions. If they are one, spell them alike.")


def spelling_notes(steps: Sequence[GivenStep], q: Sequence[QEntry]) -> list[str]:
    """A note for each of the first few names that is nearly another."""
    states = Counter(dict.fromkeys((entry.state for entry in q), 1))
    states.update(name for step in steps for name in (step.state, step.next_state))
    actions = Counter(dict.fromkeys((entry.action for entry in q), 1))
    actions.update(name for step in steps for name in (step.action, step.next_action))
    notes = []
    for message, pairs in (
        (_TWO_STATES, _alike(states, are_moves=False)),
        (_TWO_ACTIONS, _alike(actions, are_moves=True)),
    ):
        notes += [tr(message, name=name, other=other) for name, other in islice(pairs, _MAX_NOTES)]
    return notes


def _alike(written: Counter[str], are_moves: bool) -> Iterator[tuple[str, str]]:
    """Each name that is nearly a commoner one, with that one."""
    shown = spellings(written)
    uses: Counter[str] = Counter()
    for name, times in written.items():
        if name and name_key(name) not in NULLS:
            uses[shown.get(name_key(name), name)] += times
    by_bare_name: dict[str, str] = {}
    by_typo: dict[str, str] = {}
    for name, times in uses.most_common(_MAX_COMPARED):
        bare = _bare(name)
        key = bare
        if are_moves:
            key = move_called(bare) or bare
        typos = _typos(bare)
        near = [by_bare_name.get(key)]
        if times == 1:
            near += [by_typo.get(bare), *map(by_bare_name.get, typos)]
        if other := next(filter(None, near), None):
            yield name, other
        by_bare_name[bare] = by_bare_name.setdefault(key, name)
        by_typo |= dict.fromkeys(typos, name)


def _bare(name: str) -> str:
    """Without accents, blanks, quotes and a closing stop. A prime stays, since s and s' are two states."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    kept = "".join(c for c in letters if c not in ' _"' and unicodedata.category(c) not in ("Mn", "Cf"))
    return kept.rstrip(".,;:!?") or name


def _typos(word: str) -> list[str]:
    """A word with a letter dropped, or two swapped. Short names and numbered ones differ so little on purpose."""
    if not (4 <= len(word) <= 20 and word.isalpha()):
        return []
    dropped = [word[:at] + word[at + 1 :] for at in range(1, len(word))]
    return dropped + [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
