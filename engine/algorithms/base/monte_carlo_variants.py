"""The settings and the explanations that every-visit updates and importance sampling add to Monte Carlo."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType

import numpy as np

from engine.algorithms.base.algorithm import LearningAlgorithm, SampleBackup, TargetPolicy, Working
from engine.algorithms.base.memory import ENTRIES, Memory, Rows
from engine.algorithms.base.mistakes import (
    ALPHA_MISSING,
    NOT_DISCOUNTED,
    OLD_NOT_SUBTRACTED,
    Mistakes,
    ShownRow,
    toward,
)
from engine.algorithms.base.returns import FirstVisitMonteCarlo
from engine.algorithms.base.whole_episodes import MAX_KEPT, WholeEpisode
from engine.core.mdp import World
from engine.core.records import Detail, StepRecord, Update
from engine.core.saved_arrays import require
from engine.core.setting import Options, Setting
from engine.errors import InputError
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.rounding import bracketed, equals_sign, short_list
from engine.formula.symbols import entry_sign
from engine.formula.terms import Line, Role, Term, line, plain
from engine.formula.updates import MAX_REWARDS, discounted_sum, summed, toward_line
from engine.i18n import N_, count, number, tr
from engine.values.base import ValueFunction

VISITS = Setting(
    kind=str,
    label=N_("Visits"),
    help=N_("Learn from the return of an episode's first visit only, or from that of every visit."),
    default="first",
    choices={"first": N_("First visit"), "every": N_("Every visit")},
)
IMPORTANCE = Setting(
    kind=str,
    label=N_("Importance sampling"),
    help=N_("Learn about the policy without its exploring, by weighing each return by the ratio π / b of its actions."),
    default="none",
    choices={"none": N_("Off"), "ordinary": N_("Ordinary"), "weighted": N_("Weighted")},
)


def keeps_episode(options: Options) -> bool:
    """Whether these settings need every step of the episode."""
    return options["visits"] == "every" or _samples(options)


class MonteCarloVariants(FirstVisitMonteCarlo):
    """With the default settings it leaves everything to first-visit Monte Carlo."""

    settings = MappingProxyType({"visits": VISITS, "importance": IMPORTANCE})
    stop_message = N_("The importance ratios diverge. Try a smaller ε or shorter episodes.")
    takes_features = True

    def check_features(self, options: Options) -> None:
        if _samples(options):
            raise InputError(tr("Importance sampling works on a table here. Turn it off, or use no features."))

    def uses(self, name: str, options: Options) -> bool:
        return name != "alpha" or options["importance"] != "weighted"

    def target_policy(self, options: Options) -> TargetPolicy:
        if not _samples(options):
            return TargetPolicy.BEHAVIOUR
        return TargetPolicy.TABLE if self.learns_v else TargetPolicy.GREEDY

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> Memory:
        if keeps_episode(options):
            return WholeEpisode.of(rows, values.world.slots.size, options)
        others = rows["in_episode"] == 0
        return super().memory({name: column[others] for name, column in rows.items()}, values, options)

    def check_rows(self, rows: Rows) -> None:
        steps = rows["in_episode"] != 0
        require("in_episode", np.count_nonzero(steps) < MAX_KEPT)
        super().check_rows({ENTRIES: rows[ENTRIES][~steps]})

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        if not _samples(options):
            return super().formula(options, step)
        rate, target = _rate_and_target(options)
        return line(
            f"<old> ← <old> + {rate} · [ <target> − <old> ]     ρ = Π π / b",
            old=Term(self._value, Role.OLD),
            target=Term(target, Role.REWARD),
        )

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        if not keeps_episode(options):
            return super().pseudo_code(options)
        every = options["visits"] == "every"
        texts = [tr("at the end, for each visit:") if every else tr("at the end, for each first visit:")]
        if _samples(options):
            texts.append(tr("ρ ← Π π/b from a on") if self.learns_v else tr("ρ ← Π π/b after a"))
        if options["importance"] == "weighted":
            texts[-1] += "; C += ρ"
        rate, target = _rate_and_target(options)
        texts.append(f"{self._value} += {rate} [{target} − {self._value}]")
        keep = CodeLine(tr("keep r for the return G"), Stage.LOOK_AHEAD)
        return [keep, *(CodeLine(text, Stage.UPDATE) for text in texts)]

    def question(self, step: StepRecord, world: World) -> Line:
        update = step.update
        if update is None or not self.can_ask(step):
            return super().question(step, world)
        given = [f"γ = {number(step.gamma)}"]
        if step.options["importance"] != "weighted":
            given.append(f"α = {number(update.alpha)}")
        else:
            given.append(f"C = {number(_weight_before(update))}")
        if factors := self._factors(step, update):
            given.append("π/b = " + short_list([_fraction(factor) for factor in factors]))
        return line(
            "<name> = <old>     <rewards>     <given>",
            name=Term(entry_sign(world, update.state, update.action, self.learns_v), Role.OLD),
            old=Term(number(update.old), Role.OLD),
            rewards=Term("r = " + short_list([number(reward) for reward in _rewards(step, update)]), Role.REWARD),
            given="     ".join(given),
        )

    def can_ask(self, step: StepRecord) -> bool:
        update = step.update
        if update is None or not step.terminal or update.alpha == 0 or step.features:
            return False
        return 0 < len(_rewards(step, update)) <= MAX_REWARDS

    def explain_step(self, step: StepRecord, world: World) -> Working:
        if step.update is None or not keeps_episode(step.options):
            return super().explain_step(step, world)
        return Working(
            self._sum(step, step.update, world), self._parts(step, step.update), self._reason(step, step.update)
        )

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        if not keeps_episode(step.options):
            return super().explain_update(step, update, world, since)
        parts = self._parts(step, update)
        reason = "; ".join(plain(parts).split("      ")) + "."
        if update.trace == 0 or not step.terminal:
            reason += " " + self._reason(step, update)
        return Working(self._sum(step, update, world), parts, reason)

    def backup(self, step: StepRecord) -> SampleBackup:
        update = step.update
        if update is None or not (rewards := _rewards(step, update)):
            return super().backup(step)
        return SampleBackup(update.state, update.action, update.old, update.new, rewards, label="", next_actions=())

    def other_updates(self, step: StepRecord) -> str:
        if step.options["visits"] == "first":
            return super().other_updates(step)
        sentence = tr("Other visits updated toward their own returns: {count}.", count=count(step.n_updates - 1))
        shown = step.updates[0]
        again = [
            update
            for update in step.updates[1:]
            if update.state == shown.state and (self.learns_v or update.action == shown.action)
        ]
        if again and len(step.updates) == step.n_updates:
            sentence += " " + tr("They take this value on to {value}.", value=number(again[-1].new, 3))
        return sentence

    def remark(self, step: StepRecord, update: Update | None) -> str:
        if update is not None and _samples(step.options):
            return f"ratio {update.trace:.6g}"
        return super().remark(step, update)

    def visits_updated(self, steps: Sequence[StepRecord], index: int) -> Iterator[tuple[int, Update]]:
        if keeps_episode(steps[index].options):
            return LearningAlgorithm.visits_updated(self, steps, index)
        return super().visits_updated(steps, index)

    def mistakes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        update = step.updates[0]
        rewards = _rewards(step, update)
        if not rewards:
            return
        importance = step.options["importance"]
        ratio = update.trace
        scale = ratio if importance == "ordinary" else 1.0
        total = _return(step, update)
        if importance == "ordinary":
            yield N_("The ratio ρ is missing: it multiplies the return."), toward(update, total)
            yield (
                N_("ρ multiplies the return only, not the error."),
                toward(update, update.old + ratio * (total - update.old)),
            )
            if ratio:
                yield N_("The ratio is upside down: it is π / b."), toward(update, total / ratio)
        if importance == "weighted":
            yield N_("Weighted sampling moves toward G itself: ρ is in the step size."), toward(update, ratio * total)
            if before := _weight_before(update):
                stale = update.old + ratio / before * (total - update.old)
                yield N_("C is the sum of all the ratios, this one included."), stale
        undiscounted = toward(update, scale * sum(rewards))
        yield NOT_DISCOUNTED, undiscounted
        one_reward = N_("This has one reward only. G adds up all the rewards since the visit.")
        for reward in (rewards[0], rewards[-1]):
            yield one_reward, toward(update, scale * reward)
        yield ALPHA_MISSING, update.target
        not_subtracted = update.old + update.alpha * update.target
        yield OLD_NOT_SUBTRACTED, not_subtracted

    def has_worksheet(self, options: Options) -> bool:
        """A sheet does not give the probabilities of the two policies."""
        return not _samples(options)

    def instructions(self, options: Options) -> Sequence[str]:
        if options["visits"] == "first":
            return super().instructions(options)
        return [N_("G is the discounted return from a visit. At the episode's end every visit is updated, in order.")]

    def _sum(self, step: StepRecord, update: Update, world: World) -> Line:
        if not _samples(step.options):
            return toward_line(step, update, world, self.learns_v)
        name = Term(entry_sign(world, update.state, update.action, self.learns_v), Role.OLD)
        old = Term(number(update.old), Role.OLD)
        total = _return(step, update)
        if step.options["importance"] == "ordinary":
            rate = number(update.alpha)
            target = f"{number(update.trace)} · {bracketed(number(total))}" if update.trace else "0"
        elif update.alpha:
            rate = f"{number(update.trace)}/{number(update.trace / update.alpha)}"
            target = number(total)
        else:
            return line("<name> ← <old>", name=name, old=old)
        sign = equals_sign(update.old, update.trace, update.alpha, total, update.new)
        return line(
            f"<name> ← <old> + {rate} · [ <target> − <again> ] {sign} <new>",
            name=name,
            old=old,
            target=Term(target, Role.REWARD),
            again=Term(bracketed(old.text), Role.OLD),
            new=Term(number(update.new), Role.OLD),
        )

    def _parts(self, step: StepRecord, update: Update) -> Line:
        """G as a sum, and ρ as a product."""
        total = _return(step, update)
        rewards = _rewards(step, update)
        if not rewards and update.trace == 0:
            return (Term("ρ = 0"),)
        terms = [Term("G = ")]
        if len(rewards) > 1 or (rewards and not step.terminal):
            terms += discounted_sum(rewards, step.gamma, None if step.terminal else step.next_value)
            terms.append(Term(f" {equals_sign(total, step.next_value, *rewards)} "))
        terms.append(Term(number(total), Role.REWARD))
        if _samples(step.options):
            terms.append(Term("      ρ = "))
            if factors := self._factors(step, update):
                terms += summed([(Term(_fraction(factor), Role.POLICY),) for factor in factors], "·")
                numbers = (value for factor in factors for value in factor.numbers[:2])
                terms.append(Term(f" {equals_sign(update.trace, *numbers)} "))
            terms.append(Term(number(update.trace)))
        return tuple(terms)

    def _factors(self, step: StepRecord, update: Update) -> Sequence[Detail]:
        """The steps whose π / b make up the ratio. Q(s,a) takes its own action for granted."""
        if not _rewards(step, update):
            return ()
        since = step.details[-1 - (update.delay or 0) :]
        return since if self.learns_v else since[1:]

    def _reason(self, step: StepRecord, update: Update) -> str:
        if update.trace == 0:
            return tr("One of the two policies never takes these actions, so ρ = 0.")
        if not step.terminal:
            return tr("The steps break off, so the last term is the present estimate.")
        if not _samples(step.options):
            return tr("The episode is over.")
        if self.learns_v:
            return tr("Each factor of ρ is an action's probability in the table, over that with exploring.")
        return tr("Each factor of ρ is a later action's greedy probability, over that with which it was taken.")


def _samples(options: Options) -> bool:
    return bool(options["importance"] != "none")


def _rate_and_target(options: Options) -> tuple[str, str]:
    if options["importance"] == "weighted":
        return "ρ/C", "G"
    if options["importance"] == "ordinary":
        return "α", "ρ G"
    return "α", "G"


def _rewards(step: StepRecord, update: Update) -> tuple[float, ...]:
    """The rewards since the update's visit; none if the record does not reach back so far."""
    if update.delay is None or update.delay >= len(step.path):
        return ()
    return tuple(earlier.reward for earlier in step.path[-1 - update.delay :])


def _return(step: StepRecord, update: Update) -> float:
    """G, before any ratio multiplies it."""
    if step.options["importance"] != "ordinary":
        return update.target
    if update.delay is not None and update.delay < len(step.details):
        return step.details[-1 - update.delay].numbers[2]
    return update.target / update.trace if update.trace else 0.0


def _weight_before(update: Update) -> float:
    """C before a weighted update, whose step size was ρ / C."""
    return update.trace / update.alpha - update.trace if update.alpha else 0.0


def _fraction(factor: Detail) -> str:
    target, behaviour, _ = factor.numbers
    return f"{number(target)}/{number(behaviour)}"
