"""The report on a watched loop, for a program, a terminal and a notebook."""

import html
import textwrap
from dataclasses import dataclass, field, replace
from os import PathLike

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.notes import warn
from engine.formula.terms import plain
from engine.homework.watch.diagnosis import Diagnosis, diagnose
from engine.homework.watch.fit import Fit
from engine.homework.watch.inference import Given
from engine.homework.watch.saving import save_episodes
from engine.homework.watch.steps import Recording, StrayChange
from engine.homework.watch.tables import State
from engine.homework.watch.wording import notes_on, settings_sentence
from engine.i18n import count, number, tr, trn

_WIDTH = 100  # of a terminal
_FIGURES = 5


@dataclass(frozen=True, kw_only=True)
class WrongUpdate:
    """The first update that differs from the rule. Steps and episodes count from 1."""

    step: int
    episode: int
    episode_step: int
    state: State
    action: int
    reward: float
    next_state: State
    terminated: bool
    cut_off: bool
    old: float
    answer: float  # what the loop left in Q(s,a)
    mistake: str | None
    expected: float | None = None  # None if the rates are not known
    working: str | None = None  # the sum that gives it
    reason: str | None = field(default=None, repr=False)  # what γ multiplies
    lines: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # all this in words, each with its label


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report:
    """What `watch` found. It prints itself, and is true if it is `ok`.

    Attributes:
        ok: Whether every update is right. A loop that could not be judged is not ok, and has no `first_wrong`.
        first_wrong: The first wrong update, with the right value and the likely mistake.
        wrong: How many updates are wrong.
        steps: How many steps were recorded.
        episodes: How many episodes they make.
        algorithm: The rule that the updates were held against.
        alpha: A number, a schedule such as `1/n`, or None if it varies in another way or is not known.
        gamma: None if it was not given and made no difference.
        epsilon: Expected SARSA's, if it is constant.
        inferred: The names of the settings that were not given.
        verdict: The finding in a sentence or two.
        notes: What else the student should know.
    """

    ok: bool
    first_wrong: WrongUpdate | None
    wrong: int
    steps: int
    episodes: int
    algorithm: str
    alpha: float | str | None
    gamma: float | None
    epsilon: float | None
    inferred: tuple[str, ...]
    verdict: str
    notes: tuple[str, ...]
    _recording: Recording
    _diagnosis: Diagnosis
    _env: object

    @property
    def mistake(self) -> str | None:
        """The likely mistake behind the first wrong update."""
        return self.first_wrong.mistake if self.first_wrong else None

    def save(self, path: str | PathLike[str], episode: int | None = None) -> None:
        """Write the loop's own episodes as a run for the window, standing at the first wrong update.

        Args:
            path: A name that ends in `.qboard`.
            episode: The first to save, since a file holds 5,000 steps. By default they include the first wrong update.

        Raises:
            InputError: The file cannot be written, or there is no such episode.
        """
        with np.errstate(all="ignore"):
            notes = save_episodes(path, self._recording, self._diagnosis, self._env, episode)
        warn(notes)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        paragraphs = [textwrap.fill(self.verdict, _WIDTH)]
        if self.first_wrong:
            margin = 4 + max(len(label) for label, _ in self.first_wrong.lines)
            lines = [
                textwrap.fill(text, _WIDTH, initial_indent=f"  {label}".ljust(margin), subsequent_indent=" " * margin)
                for label, text in self.first_wrong.lines
            ]
            paragraphs.append("\n".join(lines))
        if self.notes:
            paragraphs.append("\n".join(textwrap.fill(note, _WIDTH) for note in self.notes))
        return "\n\n".join(paragraphs)

    def _repr_html_(self) -> str:
        colour = "#2e9e5b" if self.ok else "#d9480f"
        parts = [f"<p><strong>{html.escape(self.verdict)}</strong></p>"]
        if self.first_wrong:
            style = 'style="text-align: left; vertical-align: top; padding: 0.2em 1em 0.2em 0"'
            row = '<tr style="background: none">'  # Jupyter's stripes would part a sum from its reason
            rows = [
                f"{row}<th {style}>{html.escape(label)}</th><td {style}>{html.escape(text)}</td></tr>"
                for label, text in self.first_wrong.lines
            ]
            parts.append(f"<table>{''.join(rows)}</table>")
        parts += [f"<p>{html.escape(note)}</p>" for note in self.notes]
        return f'<div style="border-left: 4px solid {colour}; padding-left: 1em">{"".join(parts)}</div>'


def report_on(recording: Recording, given: Given, env: object) -> Report:
    """Judge a recording that was made in this environment."""
    diagnosis = diagnose(recording, given)
    fit = diagnosis.fit
    first_wrong = None if diagnosis.step is None else _wrong_update(recording, diagnosis, given, diagnosis.step)
    notes = notes_on(recording, diagnosis, given)
    names = ["algorithm", "alpha", "gamma"]
    if fit.rule.needs_epsilon:
        names.append("epsilon")
    inferred = tuple(name for name in names if getattr(given, name) is None)
    if diagnosis.doubt is None and (sentence := settings_sentence(fit, given)):
        notes.insert(0, sentence)
    return Report(
        ok=first_wrong is None and diagnosis.doubt is None,
        first_wrong=first_wrong,
        wrong=diagnosis.wrong,
        steps=len(recording.steps),
        episodes=int(recording.steps.episode[-1]),
        algorithm=fit.rule.algorithm,
        alpha=fit.alpha.formula or fit.alpha.value,
        gamma=fit.gamma if given.gamma is not None or fit.shows_gamma else None,
        epsilon=fit.epsilon.value if fit.rule.needs_epsilon else None,
        inferred=inferred,
        verdict=_verdict(recording, diagnosis),
        notes=tuple(notes),
        _recording=recording,
        _diagnosis=diagnosis,
        _env=env,
    )


def _verdict(recording: Recording, diagnosis: Diagnosis) -> str:
    steps = recording.steps
    n_episodes = int(steps.episode[-1])
    watched = tr(
        "Watched {steps} in {episodes}.",
        steps=trn("{count} step", "{count} steps", len(steps)),
        episodes=trn("{count} episode", "{count} episodes", n_episodes),
    )
    if diagnosis.doubt is not None:
        return f"{watched} {tr('They could not be checked.')} {diagnosis.doubt}"
    if diagnosis.step is None:
        return f"{watched} {tr('Every update is right.')}"
    return f"{watched} {tr('The first wrong update is at step {step}.', step=count(diagnosis.step + 1))}"


def _wrong_update(recording: Recording, diagnosis: Diagnosis, given: Given, index: int) -> WrongUpdate:
    steps = recording.steps
    episode = int(steps.episode[index])
    update = WrongUpdate(
        step=index + 1,
        episode=episode,
        episode_step=index + 1 - int(np.searchsorted(steps.episode, episode)),
        state=recording.states[steps.state[index]],
        action=recording.first_action + int(steps.action[index]),
        reward=float(steps.reward[index]),
        next_state=recording.states[steps.next_state[index]],
        terminated=bool(steps.terminated[index]),
        cut_off=bool(steps.cut_off[index]),
        old=float(steps.old[index]),
        answer=float(steps.new[index]),
        mistake=diagnosis.mistake,
    )
    update = _with_right_sum(update, recording, diagnosis.fit, given)
    lines = [
        (tr("Where"), tr("Episode {episode}, step {step}.", episode=count(episode), step=count(update.episode_step))),
        (tr("What happened"), _move_sentence(update)),
        (tr("Right update"), update.working or tr("To see it, give the rates: report(alpha=..., gamma=...).")),
        ("", update.reason),
        (tr("Your update"), _own_update(update, diagnosis.stray, recording.first_action)),
        (tr("Likely mistake"), update.mistake),
    ]
    return replace(update, lines=tuple((label, text) for label, text in lines if text))


def _with_right_sum(update: WrongUpdate, recording: Recording, fit: Fit, given: Given) -> WrongUpdate:
    """Add the engine's own update for that step, if the rates that it needs are known."""
    index = update.step - 1
    step = recording.steps.select(np.array([index]))
    alpha = fit.alpha.at(index)
    if isinstance(given.alpha, float):
        alpha = min(alpha, given.alpha)
    knows_alpha = given.alpha is not None or (fit.is_sound and fit.alpha.is_known[index])
    looks_ahead = fit.next_values.looks_ahead[index]
    knows_gamma = given.gamma is not None or (fit.is_sound and fit.shows_gamma) or not looks_ahead
    if not (knows_alpha and knows_gamma and step.is_usable[0]):
        return update
    (record,), world = fit.rule.records(
        step,
        alpha=np.array([alpha]),
        gamma=fit.gamma,
        epsilon=fit.epsilon.at(index),
        names=[str(update.state), str(update.next_state)],
        first=recording.first_action,
    )
    working = LEARNERS[record.algorithm].explain_step(record, world)
    return replace(update, expected=record.new, working=plain(working.sum), reason=working.reason)


def _move_sentence(update: WrongUpdate) -> str:
    return tr(
        "In state {state}, action {action} paid {reward} and led to state {next_state}.",
        state=update.state,
        action=update.action,
        reward=number(update.reward),
        next_state=update.next_state,
    )


def _own_update(update: WrongUpdate, stray: StrayChange | None, first_action: int) -> str:
    """What the loop did to the table."""
    sentences = [_change_sentence(update.state, update.action, update.old, update.answer, update.expected)]
    if stray is not None:
        state, slot, old, new = stray.change
        sentences.append(_change_sentence(state, first_action + slot, old, new))
        if not stray.is_exact:
            sentences.append(tr("That was noticed at this step, and may have happened earlier."))
    return " ".join(sentences)


def _change_sentence(state: State, action: int, old: float, new: float, right: float | None = None) -> str:
    entry = f"Q({state}, {action})"
    if new == old:
        return tr("{entry} stayed at {old}.", entry=entry, old=number(old, _FIGURES))
    looks_alike = any(other is not None and number(other, _FIGURES) == number(new, _FIGURES) for other in (old, right))
    figures = 2 * _FIGURES if looks_alike else _FIGURES
    return tr("{entry} went from {old} to {new}.", entry=entry, old=number(old, figures), new=number(new, figures))
