"""A learner's update: its rule, the rule with this step's numbers, and the reason for each."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.algorithms.registry import Algorithm
from engine.core.mdp import Floats, World
from engine.core.policy_arrays import softmax
from engine.core.records import Echo, Reason, Update
from engine.formula.rounding import Figures, bracketed, figures_of, rounded
from engine.formula.symbols import action_word, entry_sign, state_sign
from engine.formula.terms import Line, Role, Term, line, plain
from engine.i18n import N_, count, list_separator, number, tr
from engine.settings import Settings


@dataclass(frozen=True)
class Explanation:
    rule: Line  # in symbols
    question: Line  # what is given, with the result left out
    sum: Line  # the rule with this step's numbers, and the result
    parts: Line  # target, TD error and new value
    choice: str  # why this action
    move: str
    stayed: str  # said only if the move led nowhere
    look_ahead: str  # what γ multiplies, or why there is no such term
    switch: str  # what the policy table did
    beyond: str  # what else the step changed

    def lines(self) -> list[str]:
        notes = (self.choice, self.look_ahead, self.switch, self.beyond)
        return [text for text in (plain(self.rule), plain(self.sum), plain(self.parts), *notes) if text]


REASONS = {
    Reason.BEST: N_("It exploited: {action} had the largest Q."),
    Reason.TIE: N_("It exploited: {action} was drawn from the actions tied for the largest Q."),
    Reason.EXPLORED: N_("It explored: with chance ε it drew an action at random, {action}."),
    Reason.TABLE: N_("It did not explore: the policy table said {action}."),
    Reason.SOFTMAX: N_("Softmax drew {action}: the larger an action's Q, the likelier it is."),
    Reason.MANUAL: N_("The action {action} was picked by hand: to the agent, an exploring move."),
}


def soft_weights(update: Update) -> Floats:
    """The soft max's weight for each action of the fan."""
    return softmax(update.fan[None], update.temperature)[0]


def looked_at(update: Update) -> list[int]:
    """The actions of s′ whose values make up what γ multiplies."""
    if update.used_action is not None:
        return [update.used_action]
    if update.soft_max:
        return np.flatnonzero(soft_weights(update) >= 0.0005).tolist()
    takes_max = update.rule.off_policy
    return np.flatnonzero(update.fan == update.ahead if takes_max else ~np.isnan(update.fan)).tolist()


def rule_line(settings: Settings) -> Line:
    return _rule_line(settings.rule, settings.soft_ahead)


def _rule_line(rule: Algorithm, soft_max: bool, used_table: int = 0) -> Line:
    old = Term("V(s)" if rule.predicts else f"Q{'₁₂'[used_table] * rule.doubled}(s,a)", Role.OLD)
    if rule.by_return:
        return line("<old> ← <old> + α · [ <gain> − <old> ]", old=old, gain=Term("G", Role.REWARD))
    ahead = "soft " * soft_max + rule.ahead.translate(str.maketrans("₁₂", "₂₁" if used_table else "₁₂"))
    pattern = "<old> ← <old> + α · [ <r> + γ · <ahead> − <old> ]" + " · e(s,a)" * rule.traced
    return line(pattern, old=old, r=Term("r", Role.REWARD), ahead=Term(ahead, Role.AHEAD))


def explain(update: Update, world: World) -> Explanation:
    on_v = update.rule.predicts
    action = action_word(world, update.state, update.action)
    table = "₁₂"[update.used_table] if update.rule.doubled else ""
    name = Term(entry_sign(world, update.state, update.action, on_v, table), Role.OLD)
    shown = figures_of(update, update.echoes[0].weight if update.rule.traced and update.echoes else 1.0)
    total, parts = _returns(update, world) if update.rule.by_return else _sum(update, name, shown)
    terms = {"name": name, "old": Term(shown.old, Role.OLD), "r": Term(f"r = {shown.reward}", Role.REWARD)}
    state = state_sign(world, update.state)
    next_state = state_sign(world, update.next_state, "s′")
    return Explanation(
        rule=_rule_line(update.rule, update.soft_max, update.used_table),
        question=line(f"<name> = <old>     <r>     α = {shown.alpha}     γ = {shown.gamma}", **terms),
        sum=total,
        parts=parts,
        choice=tr(REASONS[update.reason], action=action),
        move=tr(
            "From {state}, {action} led to {next_state} and paid {reward}.",
            state=state,
            action=action,
            next_state=next_state,
            reward=shown.reward,
        ),
        stayed=tr("The move left it where it was.") * (update.next_position == update.position and world.n_actions > 1),
        look_ahead=" ".join(_look_ahead(update, world, shown)),
        switch=_switch(update, world),
        beyond=_beyond(update),
    )


def _sum(update: Update, name: Term, shown: Figures) -> tuple[Line, Line]:
    terms: dict[str, Term | str] = {
        "name": name,
        "old": Term(shown.old, Role.OLD),
        "again": Term(bracketed(shown.old), Role.OLD),
        "r": Term(shown.reward, Role.REWARD),
        "ahead": Term(bracketed(shown.ahead), Role.AHEAD),
        "new": Term(shown.new, Role.OLD),
        "target": tr("target"),
        "error": tr("TD error"),
        "value": tr("new value"),
    }
    future = "" if update.terminal else f" + {shown.gamma} · <ahead>"
    traced = f" · {shown.trace}" * (update.rule.traced)
    total = line(f"<name> ← <old> + {shown.alpha} · [ <r>{future} − <again> ]{traced} {shown.sign} <new>", **terms)
    return total, line(f"<target> {shown.target}      <error> {shown.td_error}      <value> <new>", **terms)


def toward_line(update: Update, echo: Echo, world: World) -> Line:
    """The sum for an entry that has moved toward a return, or toward the target of an imagined step."""
    shown = figures_of(update.like(echo))
    name = entry_sign(world, echo.state, echo.action, update.rule.predicts)
    return line(
        f"<name> ← <old> + {shown.alpha} · [ <target> − <again> ] {shown.sign} <new>",
        name=Term(name, Role.OLD),
        old=Term(shown.old, Role.OLD),
        target=Term(shown.target, Role.REWARD),
        again=Term(bracketed(shown.old), Role.OLD),
        new=Term(shown.new, Role.OLD),
    )


def _returns(update: Update, world: World) -> tuple[Line, Line]:
    """Monte Carlo learns only as an episode ends. The sum is that of its last first visit."""
    if not update.echoes:
        return (Term(tr("No update until the episode ends.")),), ()
    shown = figures_of(update.like(echo := update.echoes[0]))
    terms = {"gain": Term(shown.target, Role.REWARD), "new": Term(shown.new, Role.OLD)}
    words = {"a": tr("return"), "b": tr("error"), "c": tr("new value")}
    return toward_line(update, echo, world), line(
        f"<a> <gain>      <b> {shown.td_error}      <c> <new>", **terms, **words
    )


def _look_ahead(update: Update, world: World, shown: Figures) -> Iterator[str]:
    state = state_sign(world, update.next_state, "s′")
    if update.rule.by_return:
        yield tr(_return_sentence(update), state=state, ahead=shown.ahead)
    elif not update.terminal:
        yield from _fan(update, world, shown, state)
    elif update.next_state == world.end:
        yield tr("The episode is over: nothing follows, so there is no γ term.")
    else:
        yield tr("{state} is terminal: nothing follows, so there is no γ term.", state=state)


def _return_sentence(update: Update) -> str:
    if update.cut_off:
        return N_("The episode was cut off, so the estimate for {state}, {ahead}, stands for the rest of the return.")
    return N_("The episode is over.") if update.terminal else N_("The reward is kept for the return G.")


def _fan(update: Update, world: World, shown: Figures, state: str) -> Iterator[str]:
    values = [
        shown.ahead if value == update.ahead else rounded(value, shown.places) if not shown.exact else number(value, 5)
        for value in update.fan.tolist()
        if not math.isnan(value)
    ]
    separator = list_separator() + " "
    fan = separator.join(values[:8] + ["…"] * (len(values) > 8))
    used = "" if update.used_action is None else action_word(world, update.next_state, update.used_action)
    yield tr(_ahead_sentence(update), state=state, fan=fan, ahead=shown.ahead, action=used)
    if update.soft_max:
        weights = (number(weight, 2) for weight in soft_weights(update)[~np.isnan(update.fan)].round(3).tolist())
        yield tr("The weights are {weights}.", weights=separator.join(islice(weights, 8)))
    if update.cut_off and update.episode_steps > 1:  # in a world of single steps it would be said every time
        yield tr("The episode is cut off here, but {state} is not terminal, so the γ term stays.", state=state)


def _ahead_sentence(update: Update) -> str:
    if update.rule.predicts:
        return N_("γ multiplies what {state} is thought to be worth, {ahead}.")
    if update.rule.doubled:
        return N_("In {state} the table being updated picks {action}; γ multiplies the other's value for it, {ahead}.")
    if update.algorithm == "expected-sarsa":
        return N_("γ multiplies the mean of Q in {state} ({fan}), weighted by the policy: {ahead}.")
    if update.used_action is not None:
        return N_("In {state} the next action is {action}, so γ multiplies its Q, {ahead}.")
    if update.soft_max:
        return N_("γ multiplies the soft max of Q in {state} ({fan}), weighted by exp(Q / temperature): {ahead}.")
    return N_("γ multiplies the best Q in {state}: max({fan}) = {ahead}.")


def has_switch_stage(update: Update) -> bool:
    return update.behaviour == "table" and update.rule.off_policy and not update.terminal


def _switch(update: Update, world: World) -> str:
    if update.switch is None:
        return ""
    _, state, old, new = update.switch
    message = N_("In {state}, {new} beats {old}: the policy table switches.")
    words = {"old": action_word(world, state, old), "new": action_word(world, state, new)}
    return tr(message, state=state_sign(world, state, "s′"), **words)


def _beyond(update: Update) -> str:
    if update.rule.traced:
        message = N_("Earlier pairs that share this error through their traces: {count}.")
    elif update.rule.by_return:
        message = N_("Other first visits updated toward their own returns: {count}.")
    elif update.algorithm == "dyna-q":
        message = N_("Imagined steps, drawn at random from the model: {count}.")
    else:
        message = N_("Imagined steps, the largest errors first: {count}.")
    others = update.echo_count - (not update.rule.imagines)  # a trace's or a return's first echo is the sum on show
    return tr(message, count=count(others)) if others > 0 else ""
