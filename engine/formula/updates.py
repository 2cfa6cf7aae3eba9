"""Lines that the explanations of several algorithms are made of."""

from collections.abc import Sequence

from engine.core.mdp import World
from engine.core.records import StepRecord, Update
from engine.formula.rounding import Figures, bracketed, figures_toward
from engine.formula.symbols import entry_sign
from engine.formula.terms import Line, Role, Term, line
from engine.i18n import number, tr

MAX_REWARDS = 6  # that are written out in a return
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def given_line(name: Term, shown: Figures, rewards: str) -> Line:
    """What a question gives: the old value, the rewards, α and γ."""
    return line(
        f"<name> = <old>     <r>     α = {shown.alpha}     γ = {shown.gamma}",
        name=name,
        old=Term(shown.old, Role.OLD),
        r=Term(f"r = {rewards}", Role.REWARD),
    )


def given_next_value(step: StepRecord, world: World) -> Line:
    """V(s′), to follow a `given_line`, since a board may round it. Nothing where s′ is terminal."""
    if step.terminal:
        return ()
    name = entry_sign(world, step.next_state, 0, on_v=True)
    return (Term("     "), Term(f"{name} = {number(step.next_value)}", Role.NEXT_VALUE))


def parts_line(target_word: str, target: Term, error_word: str, shown: Figures) -> Line:
    """The target, the error and the new value, each after its name."""
    return line(
        f"<first> <target>      <second> {shown.td_error}      <third> <new>",
        first=target_word,
        target=target,
        second=error_word,
        third=tr("new value"),
        new=Term(shown.new, Role.OLD),
    )


def return_formula(value: str) -> Line:
    """The rule that moves a value, such as `Q(s,a)`, toward a return G."""
    return line("<old> ← <old> + α · [ <g> − <old> ]", old=Term(value, Role.OLD), g=Term("G", Role.REWARD))


def return_parts(step: StepRecord, update: Update) -> Line:
    """`parts_line` for an update toward a return."""
    shown = figures_toward(step, update)
    return parts_line(tr("return"), Term(shown.target, Role.REWARD), tr("error"), shown)


def toward_line(step: StepRecord, update: Update, world: World, on_v: bool = False) -> Line:
    """The sum of an update, with its target as one number."""
    shown = figures_toward(step, update)
    return line(
        f"<name> ← <old> + {shown.alpha} · [ <target> − <again> ] {shown.sign} <new>",
        name=Term(entry_sign(world, update.state, update.action, on_v), Role.OLD),
        old=Term(shown.old, Role.OLD),
        target=Term(shown.target, Role.REWARD),
        again=Term(bracketed(shown.old), Role.OLD),
        new=Term(shown.new, Role.OLD),
    )


def discounted_sum(rewards: Sequence[float], gamma: float, rest: float | None) -> Line:
    """r₁ + γ · r₂ + … in numbers, ending with the estimate that stands for the rest, if one does."""
    values = [(power, Term(number(reward), Role.REWARD)) for power, reward in enumerate(rewards)]
    if rest is not None:
        values.append((len(rewards), Term(number(rest), Role.NEXT_VALUE)))
    terms = [values[0][1]]
    for power, value in values[1:]:
        if len(rewards) > MAX_REWARDS and MAX_REWARDS - 2 <= power < len(values) - 1:
            if power == MAX_REWARDS - 2:
                terms.append(Term(" + …"))
            continue
        terms += [Term(f" + {power_of(gamma, power)} · "), Term(bracketed(value.text), value.role)]
    return tuple(terms)


def summed(parts: Sequence[Line], sign: str = "+", most: int = MAX_REWARDS) -> Line:
    """The parts with a sign between them. Of too many, the middle ones are left out."""
    if len(parts) > most:
        parts = [*parts[: most - 2], (Term("…"),), parts[-1]]
    terms = list(parts[0])
    for part in parts[1:]:
        terms += [Term(f" {sign} "), *part]
    return tuple(terms)


def subscript(index: int | str) -> str:
    """Such as `₁₂`."""
    return str(index).translate(_SUBSCRIPTS)


def power_of(base: float | str, exponent: int) -> str:
    """Such as `0.9³`, or `0.9` for the first power."""
    text = base if isinstance(base, str) else number(base)
    if exponent == 1:
        return text
    return text + str(exponent).translate(_SUPERSCRIPTS)
