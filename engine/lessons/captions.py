"""A caption's fields, such as `{Q(s1,east)}`, `{target}` or `{B.late:1}`, and the numbers that they stand for."""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from engine.algorithms.deep.batch_rows import batch_rows
from engine.core.schemas import Text
from engine.errors import InputError, hint
from engine.explain.network import has_network
from engine.formula.rounding import is_short
from engine.formula.symbols import entry_sign
from engine.formula.tex import marked
from engine.i18n import N_, count, in_language, localised, number, tr
from engine.lessons.file import find_pair
from engine.lessons.runs import Entry, Run, value_in
from engine.process.snapshot import Snapshot
from engine.settings import SETTINGS

_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")  # a doubled brace stands for itself
_PARTS = re.compile(r"\s*(?:(?P<run>[A-F])\.)?(?P<name>.*?)(?::(?P<places>\d|%))?\s*", re.IGNORECASE | re.DOTALL)
_ENTRY = re.compile(r"Q\((.+),(.+)\)|V\((.+)\)", re.IGNORECASE)
_OF_THE_UPDATE = {
    "old": N_("old value"),
    "reward": N_("reward"),
    "ahead": N_("next value"),
    "next_value": N_("next value"),
    "target": N_("target"),
    "td_error": N_("TD error"),
    "new": N_("new value"),
}


class Kind(Enum):
    """What a field's number is, which tells a page whether it already shows it."""

    SETTING = auto()
    COUNT = auto()
    ENTRY = auto()
    UPDATE = auto()  # a term of the last update
    SUBJECT = auto()  # the page's subject gives it, and shows it


class Fact(NamedTuple):
    """The number for a field, and what a page calls it."""

    value: float
    kind: Kind
    label: Callable[[], str] = str  # in the user's language
    name: str = ""  # the field in lower case, without its run and its places
    run: int | None = None  # which of the page's runs it is of, if the field says
    run_label: Callable[[], str] = str
    entry: Entry | None = None
    places: str = ""  # how it is written: so many decimals, or `%`

    @property
    def text(self) -> str:
        """The number, as the caption and the page both write it."""
        if self.places == "%":
            return f"{self.value:.0%}"
        if self.places:
            return localised(f"{round(self.value, int(self.places)) + 0.0:,.{self.places}f}")
        if isinstance(self.value, int):
            return count(self.value)
        if is_short(self.value):
            return number(self.value, 8)
        return number(self.value, 4)


def fields_of(texts: Iterable[Text]) -> list[str]:
    """The fields of some texts, in all their languages, each once."""
    versions = [version for text in texts for version in ([text] if isinstance(text, str) else text.values())]
    return list(dict.fromkeys(name for version in versions for name in _FIELD.findall(marked(version)) if name))


def filled(text: Text, facts: Mapping[str, Fact]) -> str:
    """A text in the user's language, with its fields replaced by their numbers and its mathematics marked."""

    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return facts[match[1]].text

    return _FIELD.sub(fill, marked(in_language(text)))


def fact_for(field: str, runs: list[Run], of_subject: Mapping[str, float]) -> Fact:
    """What a field stands for. The subject's own numbers are named as in `left` or `b.late`."""
    parts = _PARTS.fullmatch(field)
    assert parts is not None
    key = parts["name"].strip().lower().replace("-", "_")
    places = parts["places"] or ""
    run = None
    full_key = key
    if parts["run"]:
        run = ord(parts["run"].lower()) - ord("a")
        full_key = f"{parts['run'].lower()}.{key}"
    if full_key in of_subject:
        return Fact(of_subject[full_key], Kind.SUBJECT, name=key, run=run, places=places)
    known: dict[str, Fact | None] = {}
    run_label: Callable[[], str] = str
    if (run or 0) < len(runs):
        simulation, _, run_label = runs[run or 0]
        if match := _ENTRY.fullmatch(parts["name"].strip()):
            fact = _entry_fact(simulation.snapshot(whole=True), list(filter(None, match.groups())))
            return fact._replace(name=key, run=run, run_label=run_label, places=places)
        known = _named_facts(simulation.snapshot())
    if key not in known:
        advice = tr("To show a brace, write it twice.")
        raise InputError(tr("'{word}' is unknown.", word=field) + f" {hint(full_key, [*of_subject, *known])} {advice}")
    if (found := known[key]) is None:
        raise InputError(tr("No update gives '{word}' at this step.", word=field))
    return found._replace(name=key, run=run, run_label=run_label, places=places)


def _entry_fact(snapshot: Snapshot, pair: list[str]) -> Fact:
    state, action = find_pair(snapshot.world, pair)
    label = partial(entry_sign, snapshot.world, state, action or 0, on_v=action is None)
    return Fact(value_in(snapshot, state, action), Kind.ENTRY, label, entry=(state, action))


def _named_facts(snapshot: Snapshot) -> dict[str, Fact | None]:
    """By field; None where this page has no such number."""
    settings = snapshot.settings
    step = snapshot.last_step
    facts: dict[str, Fact | None] = {}

    def add(field: str, value: float | None, kind: Kind, label: str) -> None:
        facts[field] = None
        if value is not None:
            facts[field] = Fact(value, kind, partial(tr, label))

    plans = settings.rule.plans
    add("steps", snapshot.steps, Kind.COUNT, N_("backups") if plans else N_("steps"))
    add("episodes", snapshot.episodes, Kind.COUNT, N_("sweeps") if plans else N_("episodes"))
    add("episode", snapshot.episode, Kind.COUNT, N_("sweep") if plans else N_("episode"))
    add("unchanged", snapshot.stable_for, Kind.COUNT, N_("episodes with no change of policy"))
    add("states", snapshot.world.size, Kind.COUNT, N_("states"))
    add("episode_steps", getattr(step, "episode_steps", None), Kind.COUNT, N_("steps of this episode"))
    add("episode_return", getattr(step, "episode_return", None), Kind.COUNT, N_("return of this episode"))
    for name, setting in SETTINGS.items():
        if isinstance(value := settings.get(name), int | float) and not isinstance(value, bool):
            add(name, value, Kind.SETTING, setting.label)
    if settings.by_count:
        add("alpha", step.update.alpha if step and step.update else None, Kind.SETTING, "α")
    if settings.epsilon_schedule:
        add("epsilon", step.epsilon if step else None, Kind.SETTING, "ε")
    terms = _terms_of_update(snapshot)
    for field, label in _OF_THE_UPDATE.items():
        add(field, terms.get("next_value" if field == "ahead" else field), Kind.UPDATE, label)
    return facts


def _terms_of_update(snapshot: Snapshot) -> dict[str, float]:
    """The numbers of the update that a page shows, by field. Those that it does not have are left out."""
    if snapshot.planning and (backup := snapshot.planning.backup):
        return {"old": backup.old, "new": backup.new}
    step = snapshot.last_step
    if step is None:
        return {}
    update = step.update
    if update is None and has_network(snapshot):
        return {"reward": step.reward}
    if update is None:
        return {"old": step.old, "reward": step.reward}
    terms = {"old": update.old, "reward": step.reward, "target": update.target, "new": update.new}
    terms |= {"td_error": update.td_error, "next_value": step.next_value}
    if update.gradient is not None:  # with no baseline, the whole return stands in the error's place
        terms["td_error"] = update.target
    if has_network(snapshot):  # the update is of a remembered step
        row = batch_rows(step)[0]
        terms |= {"reward": row.reward, "next_value": row.next_value}
    return terms
