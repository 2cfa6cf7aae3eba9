"""A planner's last step in words and numbers."""

from typing import NamedTuple

from engine.core.mdp import World
from engine.explain.state_backups import action_sum_line, leading_sums, state_backup_line
from engine.explain.sums import RULES, written_backup
from engine.formula.symbols import action_word, entry_sign, state_sign
from engine.formula.terms import Line, Role, Term
from engine.i18n import count, listing, number, tr, trn
from engine.process.planning_progress import EVALUATE, IMPROVE, Backup, Planning
from engine.process.snapshot import Snapshot

_MAX_NAMED = 8


class Narration(NamedTuple):
    """What the update panel shows for a planner: the rule, its sum with numbers, the progress and a note."""

    rule: Line
    sum: Line
    progress: Line
    note: str


def narrate(snapshot: Snapshot, planning: Planning) -> Narration:
    """A planner's last step in words and numbers."""
    rule = RULES[_rule_name(snapshot, planning)]
    if planning.phase:
        if planning.phase == EVALUATE:
            phase = tr("evaluation")
            role = Role.PLAIN
        else:
            phase = tr("improvement")
            role = Role.POLICY
        heading = tr("Round {round}, {phase}:", round=planning.round, phase=phase)
        rule = (Term(heading + "   ", role), *rule)
    if planning.backup is not None:
        total, old = backup_line(planning.backup, snapshot.world)
        for each in leading_sums(planning.backup):
            total += (Term("\n"), *action_sum_line(planning.backup, each, snapshot.world))
        before = (Term(tr("was") + " "), Term(old, Role.OLD), Term("      "))
        return Narration(rule, total, (*before, Term(_sweep(snapshot, planning))), _note(snapshot, planning))
    if planning.improved_state is not None:
        return Narration(
            rule,
            _improvement(snapshot, planning, planning.improved_state),
            (Term(_switches(snapshot, planning)),),
            _note(snapshot, planning),
        )
    invitation = tr("Press Step, or Space: one value is backed up, and its sum is worked out here.")
    return Narration(rule, (Term(invitation),), (), _note(snapshot, planning))


def _rule_name(snapshot: Snapshot, planning: Planning) -> str:
    if planning.phase == IMPROVE:
        return IMPROVE
    if not snapshot.world.has_actions:
        return "reward process"
    name = "maximise" if snapshot.table is None else EVALUATE
    if snapshot.settings.shows_v:
        return name + " V"
    return name


def backup_line(backup: Backup, world: World) -> tuple[Line, str]:
    """The sum with its result; and the old value, to the same figures."""
    if backup.action is None:
        return state_backup_line(backup, world)
    shown = written_backup(backup)
    name = entry_sign(world, backup.state, backup.action)
    return (Term(name, Role.OLD), Term(" ← "), *shown.sum, Term(" =\u00a0"), Term(shown.right, Role.OLD)), shown.left


def _sweep(snapshot: Snapshot, planning: Planning) -> str:
    if planning.done:
        return tr(
            "backup {done} of {size}, largest change so far {change}",
            done=count(planning.done),
            size=count(planning.sweep_size),
            change=number(planning.change, 4),
        )
    if planning.bucket > 1 or not len(planning.changes):  # the curve no longer holds each sweep by itself
        return tr("sweep {sweep} is complete", sweep=count(snapshot.episodes))
    change = number(planning.changes[-1], 4)
    return tr("sweep {sweep} is complete, largest change {change}", sweep=count(snapshot.episodes), change=change)


def _improvement(snapshot: Snapshot, planning: Planning, state: int) -> Line:
    world = snapshot.world
    name = Term(f"π({state_sign(snapshot.world, state)})", Role.POLICY)
    rows = snapshot.rows_for(state)
    verdict = Term("   " + (tr("switched") if state in planning.switched else tr("unchanged")))
    if not rows:
        return name, verdict
    chosen = snapshot.policy_actions(rows[0])
    slots = list(world.actions_of(state).values())
    taken = Term(", ".join(action_word(world, state, slot) for slot in chosen[:_MAX_NAMED]), Role.POLICY)
    slots = sorted(sorted(slots, key=lambda slot: -snapshot.q[rows[0], slot])[:_MAX_NAMED])
    values = "    ".join(
        f"{entry_sign(world, state, a)}\u00a0=\u00a0{number(snapshot.q[rows[0], a], 5)}" for a in slots
    )
    return name, Term(" ← "), taken, verdict, Term("\n"), Term(values, Role.NEXT_VALUE)


def _switches(snapshot: Snapshot, planning: Planning) -> str:
    names = listing(map(snapshot.world.state_label, planning.switched[: _MAX_NAMED + 1].tolist()), _MAX_NAMED)
    if names:
        text = tr("Switched ({count}): {states}", count=count(len(planning.switched)), states=names)
    else:
        text = tr("Nothing has switched")
    if planning.done:
        text += "      " + tr("state {done} of {size}", done=count(planning.done), size=count(planning.sweep_size))
    return text


def _note(snapshot: Snapshot, planning: Planning) -> str:
    if horizon := snapshot.settings.horizon:
        if snapshot.episodes >= horizon:
            return trn(
                "These are the values with {count} step to go. More sweeps only repeat the last.",
                "These are the values with {count} steps to go. More sweeps only repeat the last.",
                horizon,
            )
        return trn(
            "This sweep gives the values with {count} step to go.",
            "This sweep gives the values with {count} steps to go.",
            max(1, snapshot.episode),
        )
    if planning.endless is not None:
        state = snapshot.world.state_label(planning.endless)
        if planning.phase:
            return tr("From {state} this policy never ends, so it is first sent toward an end.", state=state)
        return tr("From {state} this policy never ends, so at γ = 1 its values diverge.", state=state)
    if snapshot.stable_for:
        if planning.phase:
            return tr("Improvement has switched nothing, so policy iteration is finished.")
        return tr("The values have settled: a sweep changes next to nothing.")
    if planning.next_phase == IMPROVE and snapshot.settings.shows_v:
        return tr("V has settled. Improvement now points each state at its best action.")
    if planning.next_phase == IMPROVE:
        return tr("Q has settled. Improvement now points each state at its best action.")
    if planning.phase == IMPROVE:
        return tr("Next, the new policy is evaluated.")
    if snapshot.settings.options["in_place"]:
        return tr("In place: a state's new value is read as soon as all its actions are backed up.")
    return tr("Synchronous: each backup reads the values that the last sweep left.")
