"""A learner's step in words and numbers. Its algorithm explains the update, and the rest is the same for all."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.core.records import Reason, StepRecord
from engine.explain.upper_bound import upper_bound_sentence
from engine.explain.weights import WeightWorking, as_on_a_table, on_weights, weight_working
from engine.formula.rounding import figures_of_step
from engine.formula.symbols import action_sign, action_word, entry_sign, state_sign
from engine.formula.terms import Line, Role, Term, plain
from engine.i18n import N_, number, tr
from engine.process.snapshot import Snapshot
from engine.settings import Settings

REASONS = {
    Reason.BEST: N_("It exploited: {action} had the largest Q."),
    Reason.TIE: N_("It exploited: {action} was drawn from the actions tied for the largest Q."),
    Reason.EXPLORED: N_("It explored: with chance ε it drew an action at random, {action}."),
    Reason.TABLE: N_("It did not explore: the policy table said {action}."),
    Reason.SOFTMAX: N_("Softmax drew {action}: the larger an action's Q, the likelier it is."),
    Reason.MANUAL: N_("The action {action} was picked by hand: to the agent, an exploring move."),
    Reason.UNTRIED: N_("It had never tried {action} here, and an untried action comes first."),
    Reason.UPPER_BOUND: N_("Of all the actions, {action} had the largest Q + bonus."),
    Reason.PREFERENCES: N_("The policy drew {action}: the larger an action's preference, the likelier it is."),
}
_RECORDED = N_("The recorded loop took the action {action}.")
_WITHOUT_ACTIONS = {
    r"(max |Σ π\(a′\|s′\) )?Q[₁₂]?\(s′,.*\)": "V(s′)",
    r"Q[₁₂]?\(s,a\)": "V(s)",
    r"fᵢ\(s,a\)": "fᵢ(s)",
    r"\b([eNM])\(s,a\b": r"\1(s",
    r"M\(s′,a\*": "M(s′",
    r"\|s,a\)": "|s)",
    r"Q[₁₂]?": "V",
}

_IN_A_BANDIT = {
    r"\(s,([ab])\)": r"(\1)",
    r"\|s\)": ")",
    r"V\(s\)": "V",
    r"γᵗ · ": "",
    r" +γᵗ? = \S+": "",
}


@dataclass(frozen=True)
class Explanation:
    """All that the window says of one step."""

    rule: Line  # in symbols
    question: Line  # what is given, with the result left out
    sum: Line  # the rule with this step's numbers, and the result
    parts: Line  # target, TD error and new value
    choice: str  # why this action
    move: str
    stayed: str  # said only if the move led nowhere
    look_ahead: str  # what γ multiplies, or why there is no such term
    switch: str  # what the policy table did
    others: str  # what else the step updated
    weights: WeightWorking | None = None  # with features. Then `sum` is its error, and `parts` what the value became

    def sentences(self) -> list[str]:
        """All that there is to say of the step in words, in the order in which it happened."""
        return list(filter(None, (self.choice, self.move, self.stayed, self.look_ahead, self.switch, self.others)))

    def lines(self) -> list[str]:
        """As plain text."""
        notes = (self.choice, self.look_ahead, self.switch, self.others)
        return [text for text in (*map(plain, self.formulas()), *notes) if text]

    def formulas(self) -> list[Line]:
        """The rule, and then all the sums in their order."""
        if self.weights is None:
            return [self.rule, self.sum, self.parts]
        return [self.rule, self.weights.before, self.weights.error, *self.weights.weights, self.weights.after]


def rule_line(settings: Settings, world: World | None = None) -> Line:
    """A learner's rule in symbols, as it reads in a world if one is given."""
    rule = LEARNERS[settings.algorithm].formula(settings.options)
    if settings.uses_features:
        rule = on_weights(rule, settings.rule.learns_v, settings.representation.n_tilings or 1)
    return _as_read_in(world, rule)


def _as_read_in(world: World | None, rule: Line) -> Line:
    """With no actions to choose among, a rule about Q is one about V. A bandit has no state, and nothing ahead."""
    if world is not None and world.is_bandit:
        return _rewritten(_without_next_value(rule), _IN_A_BANDIT)
    if world is None or world.has_actions:
        return rule
    return _rewritten(rule, _WITHOUT_ACTIONS)


def without_actions(text: str) -> str:
    """Symbols about Q and actions, as they read in a world with no actions."""
    return plain(_rewritten((Term(text),), _WITHOUT_ACTIONS))


def _rewritten(terms: Line, replacements: Mapping[str, str]) -> Line:
    for pattern, replacement in replacements.items():
        terms = tuple(term._replace(text=re.sub(pattern, replacement, term.text)) for term in terms)
    return terms


def _without_next_value(rule: Line) -> Line:
    """The rule without its `+ γ · next value`."""
    for index, term in enumerate(rule):
        if term.role == Role.NEXT_VALUE and rule[index - 1].text.strip() == "+ γ ·":
            return rule[: index - 1] + rule[index + 1 :]
    return rule


def explain_last_step(snapshot: Snapshot) -> Explanation:
    """`explain`, with the numbers behind the choice of action that only the whole snapshot has."""
    assert snapshot.last_step is not None
    explanation = explain(snapshot.last_step, snapshot.world)
    return replace(explanation, choice=upper_bound_sentence(snapshot) or explanation.choice)


def explain(step: StepRecord, world: World) -> Explanation:
    """The step, and the first of its updates."""
    algorithm = LEARNERS[step.algorithm]
    rule = algorithm.formula(step.options, step)
    weights = None
    if step.features:
        rule = on_weights(rule, algorithm.learns_v, step.n_tilings)
        weights = step.update and weight_working(step, step.update, world)
        step = as_on_a_table(step)
    working = algorithm.explain_step(step, world)
    if weights:
        working = working._replace(sum=weights.error, parts=weights.after)
    stayed = step.next_position == step.position and world.n_actions > 1 and not step.point
    choice = ""
    if world.has_actions:
        reason = _RECORDED if step.recorded else REASONS[step.reason]
        choice = tr(reason, action=action_word(world, step.state, step.action))
    in_this_world = _IN_A_BANDIT if world.is_bandit else {}
    return Explanation(
        rule=_as_read_in(world, rule),
        question=_rewritten(algorithm.question(step, world), in_this_world),
        sum=working.sum,
        parts=_rewritten(working.parts, in_this_world),
        choice=choice,
        move=move_sentence(step, world),
        stayed=tr("The move left it where it was.") if stayed else "",
        look_ahead=working.reason,
        switch=switch_sentence(step, world),
        others=algorithm.other_updates(step) if step.n_updates > 1 else "",
        weights=weights,
    )


def next_values(step: StepRecord, world: World) -> list[str]:
    """The values of s′ that a student needs to work out the update, for where the board is too small to show it."""
    algorithm = LEARNERS[step.algorithm]
    backup = algorithm.backup(step)
    if step.terminal or not backup.label:
        return []
    state = step.next_state
    if algorithm.learns_v or not world.has_actions:
        return [f"{entry_sign(world, state, 0, on_v=True, symbol='s′')} = {number(step.next_value)}"]
    from_another_table = step.next_action is not None and step.next_q[step.next_action] != step.next_value
    if not backup.next_actions or from_another_table:
        return [f"{backup.label} {number(step.next_value)}"]
    given = [
        f"{entry_sign(world, state, action, symbol='s′')} = {number(step.next_q[action])}"
        for action in world.actions_of(state).values()
    ]
    if algorithm.needs_next_action and step.next_action is not None:
        given.append(f"a′ = {action_sign(world, state, step.next_action)}")
    return given


def given_for_error(step: StepRecord, world: World) -> Line:
    """What δ needs beside the value before, which has a line of its own."""
    ahead = (Term(f"     {given}", Role.NEXT_VALUE) for given in next_values(step, world))
    return (Term(f"r = {number(step.reward)}", Role.REWARD), Term(f"     γ = {number(step.gamma)}"), *ahead)


def move_sentence(step: StepRecord, world: World) -> str:
    """Where the action led, and what it paid."""
    delayed = LEARNERS[step.algorithm].delays_updates
    sentence = N_("From {state}, {action} led to {next_state} and paid {reward}.")
    if not world.has_actions:
        sentence = N_("From {state}, chance led to {next_state} and paid {reward}.")
    if world.is_bandit:
        sentence = N_("Arm {action} paid {reward}.")
    return tr(
        sentence,
        state=state_sign(world, step.state),
        action=action_word(world, step.state, step.action),
        next_state=state_sign(world, step.next_state, "s′"),
        reward=number(step.reward) if delayed else figures_of_step(as_on_a_table(step)).reward,
    )


def switch_sentence(step: StepRecord, world: World) -> str:
    """How the policy table switched, if it did."""
    switch = step.switch
    if switch is None:
        return ""
    return tr(
        "In {state}, {new} beats {old}: the policy table switches.",
        state=state_sign(world, switch.state, "s′"),
        old=action_word(world, switch.state, switch.old),
        new=action_word(world, switch.state, switch.new),
    )
