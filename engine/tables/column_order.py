"""The columns of a table of steps that has no headings, as told by their order and content."""

from engine.errors import InputError
from engine.i18n import N_, tr
from engine.parsing.headings import Role
from engine.parsing.names import END_WORDS, NULLS, name_key
from engine.parsing.numbers import is_flag, is_number

NEEDS_HEADINGS = N_("The table needs a row of headings, such as: state, action, reward, next_state.")


def are_numbers(cells: list[str]) -> bool:
    """Whether most of a column's cells are numbers. One that is not is then refused by name."""
    filled = [cell for cell in cells[:1000] if cell and cell.casefold() not in NULLS]
    return 2 * sum(map(is_number, filled)) >= len(filled) > 0


def roles_by_content(columns: list[list[str]], has_world: bool) -> list[Role]:
    """The columns of (s, a, r, s′), (s, a, s′, r), (s, r, s′) and their like, with what may follow them."""
    numeric = [are_numbers(cells) for cells in columns]
    states = set(map(name_key, columns[0]))
    if all(numeric) and not all(name_key(cell).lstrip("-").isdigit() for cell in set(columns[0])):
        raise InputError(tr(NEEDS_HEADINGS))  # more likely a Q table than states such as 0.37
    if _may_start_with_an_index(columns):
        raise InputError(tr(NEEDS_HEADINGS))
    if len(columns) == 3:
        if not numeric[1] and numeric[2] and not numeric[0] and states.intersection(map(name_key, columns[1])):
            return [Role.STATE, Role.NEXT_STATE, Role.REWARD]
        if not numeric[1] and numeric[0] == numeric[2]:
            return [Role.STATE, Role.ACTION, Role.NEXT_STATE]
        if numeric[1] and not has_world and (numeric[0] or not numeric[2]):
            return [Role.STATE, Role.REWARD, Role.NEXT_STATE]
        raise InputError(tr(NEEDS_HEADINGS))
    if len(columns) == 5 and numeric[2] and _are_words_for_flags(columns[3]) and not _are_words_for_flags(columns[4]):
        return [Role.STATE, Role.ACTION, Role.REWARD, Role.DONE, Role.NEXT_STATE]
    if numeric[2] and numeric[3] and len(columns) == 4 and _has_endings(columns[2]) and all(map(is_number, columns[3])):
        return [Role.STATE, Role.ACTION, Role.NEXT_STATE, Role.REWARD]
    if numeric[2] and (numeric[0] or not numeric[3]):
        roles = [Role.STATE, Role.ACTION, Role.REWARD, Role.NEXT_STATE]
    elif numeric[3] and not numeric[2] and not (numeric[0] and len(columns) > 4):
        roles = [Role.STATE, Role.ACTION, Role.NEXT_STATE, Role.REWARD]
    else:
        raise InputError(tr(NEEDS_HEADINGS))
    return roles + _trailing_roles(columns, next_states=columns[roles.index(Role.NEXT_STATE)])


def _may_start_with_an_index(columns: list[list[str]]) -> bool:
    """Whether the first column counts the rows, without being the states of a walk along a corridor."""
    first = columns[0]
    if len(columns) < 5 or len(first) < 2 or first[0] not in ("0", "1") or _are_words_for_flags(columns[4]):
        return False
    counts = first == [str(int(first[0]) + index) for index in range(len(first))]
    return counts and list(map(name_key, columns[3][:-1])) != first[1:]


def _has_endings(cells: list[str]) -> bool:
    """Whether a column of numbered states has a word for the end among them."""
    return any(key in END_WORDS or key in ("t", "x", "none") for key in map(name_key, set(cells)))


def _are_words_for_flags(cells: list[str]) -> bool:
    return all(name_key(cell) in ("true", "false", "np.true_", "np.false_", "vero", "falso") for cell in set(cells))


def _trailing_roles(columns: list[list[str]], next_states: list[str]) -> list[Role]:
    """What follows the first four columns: `done`, SARSA's a′, or `terminated` and `truncated`; then perhaps `info`."""
    rest = columns[4:]
    if rest and all(cell.startswith("{") and "trunc" not in cell for cell in rest[-1]):
        return [*_trailing_roles(columns[:-1], next_states), Role.REMARK]
    if not rest:
        return []
    actions = list(map(name_key, columns[1]))
    fifth = list(map(name_key, rest[0]))
    said = set(fifth) - NULLS - {""}
    may_be_flags = all(map(is_flag, said))
    may_be_actions = not may_be_flags or (bool(said & set(actions)) and not _are_words_for_flags(rest[0]))
    if may_be_flags and may_be_actions:
        chained = (i for i in range(len(actions) - 1) if name_key(next_states[i]) == name_key(columns[0][i + 1]))
        may_be_actions = all(fifth[i] == actions[i + 1] for i in chained)
    if len(rest) == 1 and may_be_flags and may_be_actions:
        raise InputError(tr("The fifth column may be done or next_action. Add a row of headings to say which."))
    if len(rest) == 1:
        return [Role.DONE if may_be_flags else Role.NEXT_ACTION]
    if len(rest) == 2 and not may_be_actions and _are_words_for_flags(rest[0]) == _are_words_for_flags(rest[1]):
        return [Role.TERMINATED, Role.TRUNCATED]
    if len(rest) == 2 and may_be_actions and _are_words_for_flags(rest[1]):
        return [Role.NEXT_ACTION, Role.DONE]
    raise InputError(tr(NEEDS_HEADINGS))
