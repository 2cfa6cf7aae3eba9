"""What an update's own code shows of how it is to be called, where trying it would not."""

import ast
import re
from collections.abc import Mapping

from engine.homework.check.runner.finding import Candidate
from engine.homework.check.runner.names import Role
from engine.homework.check.runner.tables import END, Form, Layout

_AN_ALGORITHM = re.compile("sarsa|q.?learn|(on|off).?policy", re.IGNORECASE)
_NO_NEW_VALUE = re.compile("td|err|delta|diff|change|target|old", re.IGNORECASE)


def names_the_end(candidate: Candidate, roles: Mapping[str, Role]) -> bool:
    """Whether it compares the next state to the name that tutorials give a terminal one."""
    return _has(rf"\b{{next_state}} [=!]= '{END}'", candidate, roles)


def in_its_order(form: Form, candidate: Candidate, roles: Mapping[str, Role]) -> Form:
    """The form, with the action first if the code has `Q[a, s]` throughout."""
    if _has(r"\[{state}(, |\]\[){action}\]", candidate, roles):
        return form
    if form.layout == Layout.FRAME:  # where Q[s2] is a column, and Q[a][s] the usual order
        is_swapped = _has(r"\[{action}, {state}\]", candidate, roles)
    else:
        reads_a_row = _has(r"\w\[{next_state}[],]", candidate, roles)
        is_swapped = _has(r"\[{action}(, |\]\[){state}\]", candidate, roles) and not reads_a_row
    return form.swapped() if is_swapped else form


def place_of_new_value(candidate: Candidate) -> int:
    """Where the new value is in the tuple that it returns: 1 in `return td_error, new`."""
    for node in ast.walk(candidate.definition or ast.Pass()):
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
            names = [getattr(item, "id", "") for item in node.value.elts]
            return next((place for place, name in enumerate(names) if not _NO_NEW_VALUE.search(name)), 0)
    return 0


def algorithm_switch(candidate: Candidate) -> str | None:
    """The condition by which an update of no named algorithm chooses one, such as `self.method == 'sarsa'`."""
    if candidate.algorithm is not None:
        return None
    nodes = ast.walk(candidate.definition or ast.Pass())
    tests = (ast.unparse(node.test) for node in nodes if isinstance(node, ast.If | ast.IfExp))
    return next(filter(_AN_ALGORITHM.search, tests), None)


def _has(pattern: str, candidate: Candidate, roles: Mapping[str, Role]) -> bool:
    """Whether its code has a pattern, in which `{state}` is the argument with that role."""
    return re.search(pattern.format_map({role: name for name, role in roles.items()}), candidate.code) is not None
