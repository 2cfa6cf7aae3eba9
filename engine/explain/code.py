"""Each rule's pseudo-code, with the stage that each line belongs to."""

from typing import NamedTuple

from engine.explain.cycle import Stage
from engine.i18n import N_, tr
from engine.settings import Settings


class CodeLine(NamedTuple):
    depth: int
    text: str
    stage: Stage | None = None


_CHOOSE = {
    "epsilon-greedy": N_("{a} ← best in {s}; at random with chance ε"),
    "softmax": N_("{a} ← drawn by softmax in {s}"),
    "table": N_("{a} ← π({s}); at random with chance ε"),
}
_UPDATES = {
    "td0": ["V(s) += α [target − V(s)]"],
    "double-q": [N_("Q₁(s,a) += α [target − Q₁(s,a)]"), N_("(a coin swaps Q₁ and Q₂)")],
    "sarsa-lambda": [N_("e ← γλ e; mark e(s,a)"), "Q += α [target − Q(s,a)] e"],
    "q-lambda": [N_("e ← γλ e, or 0 if a was not best"), N_("mark e(s,a)"), "Q += α [target − Q(s,a)] e"],
    "monte-carlo": [N_("at the end, for each first visit:"), "Q(s,a) += α [G − Q(s,a)]"],
    "monte-carlo-v": [N_("at the end, for each first visit:"), "V(s) += α [G − V(s)]"],
}
_PLANNING = {
    "dyna-q": N_("n times: the same on a remembered step"),
    "prioritized-sweeping": N_("n times: the same on the largest error"),
}


def pseudo_code(settings: Settings) -> list[CodeLine]:
    name = settings.algorithm
    rule = settings.rule
    choose = _CHOOSE[settings.acts_by]
    target = f"target ← r + γ {'soft ' * settings.soft_ahead}{rule.ahead}"
    switches = rule.off_policy and settings.acts_by == "table"
    first = tr("a ← the action already chosen") if rule.needs_next_action else tr(choose, a="a", s="s")
    step = [(first, Stage.CHOOSE), (tr("take a; observe r and s′"), Stage.MOVE)]
    step += [(tr(choose, a="a′", s="s′"), Stage.LOOK_AHEAD)] * rule.needs_next_action
    step += [(tr("keep r for the return G") if rule.by_return else target, Stage.LOOK_AHEAD)]
    step += [(tr("if an action beats π(s′): π(s′) ← it"), Stage.SWITCH)] * switches
    updates = [*_UPDATES.get(name, ["Q(s,a) += α [target − Q(s,a)]"]), _PLANNING.get(name, "")]
    step += [(tr(text), Stage.UPDATE) for text in updates if text]
    return [
        CodeLine(0, tr("each episode: reduce α; s ← a start")),
        CodeLine(0, tr("until it ends:")),
        *(CodeLine(1, text, stage) for text, stage in step),
        CodeLine(1, "s ← s′"),
    ]
