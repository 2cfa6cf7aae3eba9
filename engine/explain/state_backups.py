"""The backup of a whole state, written as the book does: the max or the mean of its actions' sums."""

from dataclasses import replace

from engine.core.mdp import World
from engine.explain.sums import MAX_TERMS, Written, written, written_backup
from engine.formula.symbols import action_sign, entry_sign
from engine.formula.terms import Line, Role, Term
from engine.planning.bellman import V_FROM_Q, ActionTerm, Equation
from engine.process.planning_progress import ActionSum, Backup

_EQUALS = Term(" =\u00a0")


def state_backup_line(backup: Backup, world: World) -> tuple[Line, str]:
    """V(s) from the totals of its actions' sums; and the old value. With one action, its sum is written out instead."""
    if len(backup.sums) == 1:
        shown = written_backup(backup)
    elif backup.maximises:
        shown = _maximum(backup, world)
    else:
        terms = tuple(ActionTerm(backup.state, each.action, each.probability, each.total) for each in backup.sums)
        shown = written(Equation(V_FROM_Q, backup.state, None, gamma=backup.gamma, left=backup.old, terms=terms))
    name = Term(entry_sign(world, backup.state, 0, on_v=True), Role.OLD)
    return (name, Term(" ← "), *shown.sum, _EQUALS, Term(shown.right, Role.OLD)), shown.left


def action_sum_line(backup: Backup, action: ActionSum, world: World) -> Line:
    """One action's sum over its outcomes."""
    shown = _written_sum(backup, action)
    name = Term(action_sign(world, backup.state, action.action), Role.POLICY)
    return name, Term(":\u00a0 "), *shown.sum, _EQUALS, Term(shown.right, Role.NEXT_VALUE)


def leading_sums(backup: Backup) -> list[ActionSum]:
    """The sums to write out where room is short: all of two short ones, and otherwise the one that counts most."""
    if len(backup.sums) <= 1:
        return []
    counted = [each for each in backup.sums if backup.maximises or each.probability]
    if len(counted) <= 2 and sum(len(each.terms) for each in counted) <= MAX_TERMS:
        return counted
    return [max(counted, key=lambda each: (each.probability, each.total))]


def _written_sum(backup: Backup, action: ActionSum) -> Written:
    return written_backup(replace(backup, terms=action.terms, old=action.total))


def _maximum(backup: Backup, world: World) -> Written:
    """The largest totals, in the order of their actions. An ellipsis stands for the others."""
    ranked = sorted(backup.sums, key=lambda each: -each.total)
    terms: list[Term] = []
    for each in sorted(ranked[:MAX_TERMS], key=lambda each: each.action):
        if terms:
            terms.append(Term(";  "))
        terms.append(Term(action_sign(world, backup.state, each.action), Role.POLICY))
        terms.append(Term(":\u00a0"))
        terms.append(Term(_written_sum(backup, each).right, Role.NEXT_VALUE))
    if len(ranked) > MAX_TERMS:
        terms.append(Term(";\u00a0…"))
    change = written_backup(replace(backup, terms=ranked[0].terms))
    right = _written_sum(backup, ranked[0]).right
    return change._replace(sum=(Term("max {\u00a0"), *terms, Term("\u00a0}")), right=right)
