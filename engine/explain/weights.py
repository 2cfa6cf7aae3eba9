"""An update of weights in its own numbers: Q as a sum, the error, each weight's change, and what Q has become."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.core.records import StepRecord, Update, WeightUpdate
from engine.formula.rounding import bracketed, figures_of_step, figures_toward, is_short, product_figures
from engine.formula.symbols import entry_sign, feature_label
from engine.formula.terms import Line, Role, Term, line, plain
from engine.formula.updates import summed
from engine.i18n import number, tr

MAX_TERMS = 8  # that are written out in a sum
_MAX_WITH_ZEROS = 5  # a longer sum leaves out the features that are 0
_WHOLE_FIGURES = 6  # a number with more is rounded, since these sums are long


class WeightWorking(NamedTuple):
    """One semi-gradient update."""

    before: Line  # Q(s,a) = Σ w · f
    error: Line  # δ
    weights: tuple[Line, ...]  # one for each of the update's `weights`
    after: Line  # the same sum with the new weights


def as_on_a_table(step: StepRecord) -> StepRecord:
    """The step as if each value had moved by α · δ, so that its algorithm can explain it as it does on a table."""
    if not step.features:
        return step
    updates = tuple(
        update._replace(new=update.old + update.alpha * update.td_error * update.trace) for update in step.updates
    )
    return replace(step, updates=updates)


def on_weights(rule: Line, on_v: bool, n_tilings: int) -> Line:
    """A table's rule, `Q ← Q + α · [ … ]`, as the rule for a weight."""
    weight = Term("wᵢ", Role.OLD)
    rest = [term._replace(text=term.text.replace("α", _rate(n_tilings))) for term in rule[3:]]
    return (weight, rule[1], weight, *rest, Term(" · fᵢ(s)" if on_v else " · fᵢ(s,a)"))


def code_on_weights(text: str, n_tilings: int) -> str:
    """The same for a line of pseudo-code."""
    return re.sub(r"^[QV](\(.*?\)) \+= α (.*)", rf"w += {_rate(n_tilings)} \2 f\1", text)


def _rate(n_tilings: int) -> str:
    return "α" if n_tilings == 1 else f"α/{n_tilings}"


def weight_working(step: StepRecord, update: Update, world: World) -> WeightWorking:
    """One of the updates of a step that has `features`."""
    on_v = LEARNERS[step.algorithm].learns_v
    name = Term(entry_sign(world, update.state, update.action, on_v=on_v), Role.OLD)
    return WeightWorking(
        before=_value(name, [(weight.old, weight.feature) for weight in update.weights], update.old),
        error=_error(step, update),
        weights=tuple(_weight(step, update, weight, world) for weight in update.weights),
        after=_value(name, [(weight.new, weight.feature) for weight in update.weights], update.new),
    )


def asks_for_error(step: StepRecord) -> bool:
    """Whether the class is asked for δ, which every weight's change comes from, and not for a new value."""
    return bool(step.features) and step.update is not None and not LEARNERS[step.algorithm].delays_updates


def _value(name: Term, products: list[tuple[float, float]], value: float) -> Line:
    """Σ weight · feature. Where every feature is 1 or 0, it is the sum of the weights that count."""
    are_binary = all(feature in (0, 1) for _, feature in products)
    if are_binary or len(products) > _MAX_WITH_ZEROS:
        products = [product for product in products if product[1]]
    if not products or (are_binary and len(products) == 1):
        if is_short(value):
            return name, Term(" = "), Term(number(value, 8), Role.OLD)
        return name, Term(" ≈ "), Term(number(value, 4), Role.OLD)

    def total(_: Fraction, *numbers: Fraction) -> Fraction:
        return sum((weight * feature for weight, feature in zip(numbers[::2], numbers[1::2], strict=True)), Fraction())

    factors = [0.0, *(part for pair in products for part in pair)]
    (_, *shown), result, sign = product_figures(factors, value, total, _WHOLE_FIGURES)
    weights = shown[::2]
    outcome = (Term(f" {sign} "), Term(result, Role.OLD))
    if are_binary and len(weights) > _MAX_WITH_ZEROS and len(set(weights)) == 1:
        return name, Term(f" = {len(weights)} · {bracketed(weights[0])}"), *outcome
    if are_binary and len(weights) > _MAX_WITH_ZEROS:  # too many for a bracket each
        total_text = plain(summed([(Term(weight),) for weight in weights], most=MAX_TERMS))
        return name, Term(" = " + total_text.replace("+ −", "− ")), *outcome
    parts: list[Line] = []
    for weight, feature in zip(weights, shown[1::2], strict=True):
        text = bracketed(weight) if parts else weight
        parts.append((Term(text if are_binary else f"{text} · {bracketed(feature)}"),))
    return name, Term(" = "), *summed(parts, most=MAX_TERMS), *outcome


def _error(step: StepRecord, update: Update) -> Line:
    """δ as a sum."""
    index = next(index for index, each in enumerate(step.updates) if each is update)
    tabular = as_on_a_table(step)
    if LEARNERS[step.algorithm].delays_updates:  # the target is a return
        shown = figures_toward(tabular, tabular.updates[index])
        target = line("<g>", g=Term(shown.reward, Role.REWARD))
    else:
        shown = figures_of_step(tabular)
        target = line(
            "<r>" if step.terminal else f"<r> + {shown.gamma} · <next>",
            r=Term(shown.reward, Role.REWARD),
            next=Term(bracketed(shown.next_value), Role.NEXT_VALUE),
        )
    rest = line(f" − <old> {shown.sign} ", old=Term(bracketed(shown.old), Role.OLD))
    return Term("δ = "), *target, *rest, Term(shown.td_error)


def _weight(step: StepRecord, update: Update, weight: WeightUpdate, world: World) -> Line:
    name = Term(feature_label(weight.name, step.features, world))
    if weight.feature == 0:
        return name, Term(": " + tr("stays {value}, since its feature is 0", value=number(weight.old, 4)))
    return name, Term(" ← "), *weight_sum(step, update, weight)


def weight_sum(step: StepRecord, update: Update, weight: WeightUpdate) -> Line:
    """One weight's change in numbers: old + α · δ · feature = new."""
    factors = [weight.old, update.alpha, update.td_error, weight.feature, update.trace]

    def moved(old: Fraction, alpha: Fraction, error: Fraction, feature: Fraction, ratio: Fraction) -> Fraction:
        return old + alpha / step.n_tilings * error * feature * ratio

    (old, alpha, error, feature, ratio), new, sign = product_figures(factors, weight.new, moved, _WHOLE_FIGURES)
    rate = alpha if step.n_tilings == 1 else f"{alpha}/{step.n_tilings}"
    product = [rate, bracketed(error), *([ratio] if update.trace != 1 else []), bracketed(feature)]
    return Term(f"{old} + {' · '.join(product)} {sign} "), Term(new, Role.OLD)
