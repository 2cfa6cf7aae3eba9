"""An update in words and numbers, as data. A term's role gives it the same colour in the formula and on the board."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.algorithms import ALGORITHMS
from engine.figures import Figures, bracketed, figures_of, rounded
from engine.mdp import Floats, World
from engine.moves import ARROWS, EXIT
from engine.planning.policies import softmax
from engine.records import Reason, Update
from engine.words import count, language, number, phrase, tr
from engine.worlds.grid import GridWorld


class Role(StrEnum):
    PLAIN = "plain"
    OLD = "old"  # Q(s,a), before and after
    REWARD = "reward"
    AHEAD = "ahead"
    POLICY = "policy"
    CHANCE = "chance"  # a transition's probability


class Term(NamedTuple):
    text: str
    role: Role = Role.PLAIN


Line = tuple[Term, ...]


def line(pattern: str, **terms: Term | str) -> Line:
    """Terms from a pattern in which `<name>` stands for one of those given."""
    parts = pattern.replace(">", "<").split("<")
    given = (terms[part] if index % 2 else part for index, part in enumerate(parts))
    return tuple(term if isinstance(term, Term) else Term(term) for term in given if term)


def plain(terms: Line) -> str:
    return "".join(term.text for term in terms)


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


_MAX = "max Q(s′,·)"
_AHEAD = {
    "sarsa": "Q(s′,a′)", "sarsa-lambda": "Q(s′,a′)", "expected-sarsa": "Σ π(a′|s′) Q(s′,a′)", "td0": "V(s′)",
    "double-q": "Q{other}(s′, argmax Q{one}(s′,·))",
}  # fmt: skip
_MONTE_CARLO = ("monte-carlo", "monte-carlo-v")
_TRACED = ("sarsa-lambda", "q-lambda")
REASONS = {
    Reason.BEST: phrase("It exploited: {action} had the largest Q."),
    Reason.TIE: phrase("It exploited: {action} was drawn from the actions tied for the largest Q."),
    Reason.EXPLORED: phrase("It explored: with chance ε it drew an action at random, {action}."),
    Reason.TABLE: phrase("It did not explore: the policy table said {action}."),
    Reason.SOFTMAX: phrase("Softmax drew {action}: the larger an action's Q, the likelier it is."),
    Reason.MANUAL: phrase("The action {action} was picked by hand: to the agent, an exploring move."),
}


def move_name(world: World, state: int, action: int) -> str:
    """An action's name; on a grid whose actions are numbered, as Gymnasium's are, that of its move."""
    name = world.action_name(state, action)
    return world.moves[action] if name.isdigit() and isinstance(world, GridWorld) else name


def action_word(world: World, state: int, action: int) -> str:
    """A compass move in the user's language; any other name as its author wrote it."""
    name = move_name(world, state, action)
    return tr(name) if name in ARROWS or name == EXIT else name


def action_sign(world: World, state: int, action: int) -> str:
    return ARROWS.get(move_name(world, state, action)) or action_word(world, state, action)


def state_sign(world: World, state: int, symbol: str = "s") -> str:
    """A state's name, or the symbol where the name would swamp a formula."""
    name = world.state_name(state)
    return name if len(name) <= 14 else symbol


def entry_sign(world: World, state: int, action: int, on_v: bool = False, table: str = "") -> str:
    name = state_sign(world, state)
    if on_v:
        return f"V({name})"
    sign = action_sign(world, state, action)
    return f"Q{table}({name},{' ' * sign.isdigit()}{sign})"  # in Italian, 16,5 would be one number


def soft_weights(update: Update) -> Floats:
    """The soft max's weight for each action of the fan."""
    return softmax(update.fan[None], update.temperature)[0]


def looked_at(update: Update) -> list[int]:
    """The actions of s′ whose values make up what γ multiplies."""
    if update.used_action is not None:
        return [update.used_action]
    if update.soft_max:
        return np.flatnonzero(soft_weights(update) >= 0.0005).tolist()
    takes_max = ALGORITHMS[update.algorithm].off_policy
    return np.flatnonzero(update.fan == update.ahead if takes_max else ~np.isnan(update.fan)).tolist()


def rule_line(algorithm: str, soft_max: bool = False, used_table: int = 0) -> Line:
    one, other = ("₁₂"[used_table], "₂₁"[used_table]) if algorithm == "double-q" else ("", "")
    old = Term("V(s)" if ALGORITHMS[algorithm].predicts else f"Q{one}(s,a)", Role.OLD)
    if algorithm in _MONTE_CARLO:
        return line("<old> ← <old> + α · [ <gain> − <old> ]", old=old, gain=Term("G", Role.REWARD))
    ahead = _AHEAD.get(algorithm, "soft " * soft_max + _MAX).format(one=one, other=other)
    pattern = "<old> ← <old> + α · [ <r> + γ · <ahead> − <old> ]" + " · e(s,a)" * (algorithm in _TRACED)
    return line(pattern, old=old, r=Term("r", Role.REWARD), ahead=Term(ahead, Role.AHEAD))


def explain(update: Update, world: World) -> Explanation:
    on_v, action = ALGORITHMS[update.algorithm].predicts, action_word(world, update.state, update.action)
    table = "₁₂"[update.used_table] if update.algorithm == "double-q" else ""
    name = Term(entry_sign(world, update.state, update.action, on_v, table), Role.OLD)
    shown = figures_of(update, update.echoes[0].weight if update.algorithm in _TRACED and update.echoes else 1.0)
    total, parts = _returns(update, world) if update.algorithm in _MONTE_CARLO else _sum(update, name, shown)
    terms = {"name": name, "old": Term(shown.old, Role.OLD), "r": Term(f"r = {shown.reward}", Role.REWARD)}
    state, next_state = state_sign(world, update.state), state_sign(world, update.next_state, "s′")
    return Explanation(
        rule=rule_line(update.algorithm, update.soft_max, update.used_table),
        question=line(f"<name> = <old>     <r>     α = {shown.alpha}     γ = {shown.gamma}", **terms),
        sum=total,
        parts=parts,
        choice=tr(REASONS[update.reason], action=action),
        move=tr("From {state}, {action} led to {next_state} and paid {reward}.", state=state, action=action,
                next_state=next_state, reward=shown.reward),
        stayed=tr("The move left it where it was.") * (update.next_position == update.position and world.width > 1),
        look_ahead=" ".join(_look_ahead(update, world, shown)),
        switch=_switch(update, world),
        beyond=_beyond(update),
    )  # fmt: skip


def _sum(update: Update, name: Term, shown: Figures) -> tuple[Line, Line]:
    sign = "=" if shown.exact else "≈"
    terms: dict[str, Term | str] = {
        "name": name, "old": Term(shown.old, Role.OLD), "again": Term(bracketed(shown.old), Role.OLD),
        "r": Term(shown.reward, Role.REWARD), "ahead": Term(bracketed(shown.ahead), Role.AHEAD),
        "new": Term(shown.new, Role.OLD), "target": tr("target"), "error": tr("TD error"), "value": tr("new value"),
    }  # fmt: skip
    future = "" if update.terminal else f" + {shown.gamma} · <ahead>"
    traced = f" · {shown.trace}" * (update.algorithm in _TRACED)
    total = line(f"<name> ← <old> + {shown.alpha} · [ <r>{future} − <again> ]{traced} {sign} <new>", **terms)
    return total, line(f"<target> {shown.target}      <error> {shown.td_error}      <value> <new>", **terms)


def _returns(update: Update, world: World) -> tuple[Line, Line]:
    """Monte Carlo learns only as an episode ends. The sum is that of its last first visit."""
    if not update.echoes:
        return line("<wait>", wait=tr("No update until the episode ends.")), ()
    echo, on_v = update.echoes[0], ALGORITHMS[update.algorithm].predicts
    shown = figures_of(update.like(echo))
    name = Term(entry_sign(world, echo.state, echo.action, on_v), Role.OLD)
    terms = {"old": Term(shown.old, Role.OLD), "again": Term(bracketed(shown.old), Role.OLD)}
    terms |= {"name": name, "gain": Term(shown.target, Role.REWARD), "new": Term(shown.new, Role.OLD)}
    total = line(f"<name> ← <old> + {shown.alpha} · [ <gain> − <again> ] {'=' if shown.exact else '≈'} <new>", **terms)
    words = {"a": tr("return"), "b": tr("error"), "c": tr("new value")}
    return total, line(f"<a> <gain>      <b> {shown.td_error}      <c> <new>", **terms, **words)


def _look_ahead(update: Update, world: World, shown: Figures) -> Iterator[str]:
    state = state_sign(world, update.next_state, "s′")
    if update.terminal:
        ended = phrase("The episode is over: nothing follows, so there is no γ term.")
        ended = (
            ended
            if update.next_state == world.end
            else phrase("{state} is terminal: nothing follows, so there is no γ term.")
        )
        yield tr(ended, state=state) if update.algorithm not in _MONTE_CARLO else tr("The episode is over.")
        return
    if update.algorithm in _MONTE_CARLO:
        cut = phrase(
            "The episode was cut off, so the estimate for {state}, {ahead}, stands for the rest of the return."
        )
        yield tr(cut, state=state, ahead=shown.ahead) if update.cut_off else tr("The reward is kept for the return G.")
        return
    values = [
        shown.ahead if value == update.ahead else rounded(value, shown.places) if not shown.exact else number(value, 5)
        for value in update.fan.tolist()
        if not math.isnan(value)
    ]
    separator = "; " if language() == "it" else ", "
    fan = separator.join(values[:8] + ["…"] * (len(values) > 8))
    used = "" if update.used_action is None else action_word(world, update.next_state, update.used_action)
    yield tr(_ahead_sentence(update), state=state, fan=fan, ahead=shown.ahead, action=used)
    if update.soft_max:
        weights = (number(weight, 2) for weight in soft_weights(update)[~np.isnan(update.fan)].round(3).tolist())
        yield tr("The weights are {weights}.", weights=separator.join(islice(weights, 8)))
    if update.cut_off and update.episode_steps > 1:  # in a world of single steps it would be said every time
        yield tr("The episode is cut off here, but {state} is not terminal, so the γ term stays.", state=state)


def _ahead_sentence(update: Update) -> str:
    if update.algorithm == "td0":
        return phrase("γ multiplies what {state} is thought to be worth, {ahead}.")
    if update.algorithm == "double-q":
        return phrase(
            "In {state} the table being updated picks {action}; γ multiplies the other's value for it, {ahead}."
        )
    if update.algorithm == "expected-sarsa":
        return phrase("γ multiplies the mean of Q in {state} ({fan}), weighted by the policy: {ahead}.")
    if update.used_action is not None:
        return phrase("In {state} the next action is {action}, so γ multiplies its Q, {ahead}.")
    if update.soft_max:
        return phrase("γ multiplies the soft max of Q in {state} ({fan}), weighted by exp(Q / temperature): {ahead}.")
    return phrase("γ multiplies the best Q in {state}: max({fan}) = {ahead}.")


def has_switch_stage(update: Update) -> bool:
    return update.behaviour == "table" and ALGORITHMS[update.algorithm].off_policy and not update.terminal


def _switch(update: Update, world: World) -> str:
    if update.switch is None:
        return ""
    _, state, old, new = update.switch
    message = phrase("In {state}, {new} beats {old}: the policy table switches.")
    words = {"old": action_word(world, state, old), "new": action_word(world, state, new)}
    return tr(message, state=state_sign(world, state, "s′"), **words)


def _beyond(update: Update) -> str:
    if update.algorithm in _TRACED:
        message, others = (
            phrase("Earlier pairs that share this error through their traces: {count}."),
            update.echo_count - 1,
        )
    elif update.algorithm in _MONTE_CARLO:
        message, others = phrase("Other first visits updated toward their own returns: {count}."), update.echo_count - 1
    elif update.algorithm == "dyna-q":
        message, others = phrase("Imagined steps, drawn at random from the model: {count}."), update.echo_count
    else:
        message, others = phrase("Imagined steps, the largest errors first: {count}."), update.echo_count
    return tr(message, count=count(others)) if others > 0 else ""
