"""The sentences of a report on the rule and rates, and its notes."""

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.homework.watch.diagnosis import Diagnosis
from engine.homework.watch.fit import Fit
from engine.homework.watch.inference import Given
from engine.homework.watch.rates import Rate, Schedule
from engine.homework.watch.steps import Recording, Steps
from engine.i18n import N_, count, listing, number, tr, trn

_VARYING = {
    Schedule.EPISODE: N_("{rate} going from {first} to {last} by episode"),
    Schedule.VISITS: N_("{rate} going from {first} to {last} with the visits to each entry"),
    Schedule.STATE_VISITS: N_("{rate} going from {first} to {last} with the visits to each state"),
    Schedule.FALLING: N_("{rate} going from {first} to {last} with time"),
}


def _settings_text(fit: Fit) -> str:
    """Such as `Q-learning, α = 0.1, γ = 0.9`."""
    return listing(_settings(fit, Given()).values())


def settings_sentence(fit: Fit, given: Given) -> str:
    """What the updates were held against, and which of it was inferred."""
    settings = _settings(fit, given)
    decayed = {name for name in ("alpha", "epsilon") if getattr(fit, name).cost}
    stated = [text for name, text in settings.items() if getattr(given, name) is not None and name not in decayed]
    inferred = [text for text in settings.values() if text not in stated]
    sentences = []
    if stated:
        sentences.append(tr("Given: {settings}.", settings=listing(stated)))
    if inferred and fit.is_sound and fit.steps.learns.any():
        sentences.append(tr("Inferred from the updates: {settings}.", settings=listing(inferred)))
    return " ".join(sentences)


def notes_on(recording: Recording, diagnosis: Diagnosis, given: Given) -> list[str]:
    """What was not checked, and what is right but may not be meant."""
    steps = recording.steps
    notes = []
    if diagnosis.other_fit is not None:
        notes.append(tr("The updates do fit {settings}.", settings=_settings_text(diagnosis.other_fit)))
    if diagnosis.step is None and diagnosis.doubt is None and steps.learns.any():
        notes += _unusual_rates(diagnosis.fit, given)
    if diagnosis.step is None and diagnosis.doubt is None and not steps.learns.any():
        notes.append(tr("No update was due: every target equalled its old value. Has the agent ever met a reward?"))
    n_idle = len(np.unique(steps.episode[diagnosis.fit.evaluates]))
    if n_idle and steps.learns.any() and diagnosis.doubt is None and diagnosis.stray is None:
        note = trn(
            "{count} episode changed nothing in the table, and was taken as an evaluation.",
            "{count} episodes changed nothing in the table, and were taken as evaluations.",
            n_idle,
        )
        notes.append(note)
    if diagnosis.fit.rule.is_masked:
        notes.append(tr("Only the actions that info['action_mask'] allows were looked ahead to."))
    if (steps.terminated[:-1] & (steps.episode[:-1] == steps.episode[1:])).any():
        notes.append(tr("The loop goes on stepping after an episode has terminated. Call env.reset() there."))
    if recording.is_full:
        notes.append(tr("Only the first {count} steps were recorded.", count=count(len(steps))))
    return notes


def _settings(fit: Fit, given: Given) -> dict[str, str]:
    settings = {"algorithm": tr(LEARNERS[fit.rule.algorithm].title), "alpha": _rate_text("α", fit.alpha, fit.steps)}
    if given.gamma is not None or fit.shows_gamma:
        settings["gamma"] = f"γ = {number(fit.gamma)}"
    if fit.rule.needs_epsilon:
        settings["epsilon"] = _rate_text("ε", fit.epsilon, fit.steps)
    return settings


def _rate_text(symbol: str, rate: Rate, steps: Steps) -> str:
    if rate.formula is not None:
        return f"{symbol} = {rate.formula}"
    if rate.value is not None:
        return f"{symbol} = {number(rate.value)}"
    known = np.flatnonzero(steps.tells_rates & rate.is_known)
    if rate.schedule is Schedule.FREE or not len(known):
        return tr("any {rate} from 0 to 1", rate=symbol)
    clock = {Schedule.VISITS: steps.visits, Schedule.STATE_VISITS: steps.state_visits}.get(rate.schedule, steps.number)
    first = rate.at(known[clock[known].argmin()])
    last = rate.at(known[clock[known].argmax()])
    return tr(_VARYING[rate.schedule], rate=symbol, first=number(first, 3), last=number(last, 3))


def _unusual_rates(fit: Fit, given: Given) -> list[str]:
    """Some mistakes give a right update for other rates, so only the student can tell."""
    notes = []
    alpha = fit.alpha.value if given.alpha is None else None
    gamma = fit.gamma if given.gamma is None and fit.shows_gamma else None
    if alpha == 1:
        notes.append(tr("If α is not meant to be 1, it is missing from the update."))
    if gamma == 1:
        notes.append(tr("If γ is not meant to be 1, it is missing from the update."))
    elif gamma == 0:
        notes.append(tr("If γ is not meant to be 0, the next state's value is missing from the update."))
    elif alpha is not None and gamma is not None and gamma <= 0.5 < alpha < 1:
        notes.append(tr("If these are not the α and γ that you meant, they are swapped in the update."))
    return notes
