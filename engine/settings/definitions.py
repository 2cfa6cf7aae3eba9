"""Every setting, with its range, default and help. Each algorithm adds its own to `SETTINGS`."""

import re
from collections.abc import Mapping
from typing import Any

from engine.algorithms.registry import ALGORITHMS, LEARNERS
from engine.behaviours.registry import BEHAVIOURS
from engine.core.given_numbers import LARGEST_VALUE
from engine.core.setting import Setting
from engine.errors import InputError, hint, of_setting
from engine.i18n import N_, listing, tr
from engine.values.feature_names import names_text
from engine.values.feature_table import as_table_text
from engine.values.given_weights import weights_text
from engine.values.representation import FEATURES, NO_FEATURES

BY_COUNT = "1/n"
BY_COUNT_FROM_TWO = "1/(1+n)"
BY_STEP = "1/t"
BY_EPISODE = "1/k"
SCHEDULES = {"alpha": (BY_COUNT, BY_COUNT_FROM_TWO, BY_STEP), "epsilon": (BY_EPISODE,)}  # in place of a number
SCHEDULE_HELP = {
    BY_COUNT: N_("n counts the updates of that value, this one included."),
    BY_COUNT_FROM_TWO: N_("n counts the updates of that value, this one included."),
    BY_STEP: N_("t counts all the steps, this one included."),
    BY_EPISODE: N_("k counts the episodes, this one included."),
}

_OF_LEARNING = {
    "algorithm": Setting(
        kind=str,
        label=N_("Algorithm"),
        help=N_("The rule that updates the values."),
        default="q-learning",
        choices={name: algorithm.title for name, algorithm in ALGORITHMS.items()},
    ),
    "behaviour": Setting(
        kind=str,
        label=N_("Behaviour"),
        help=N_("How the agent picks its actions."),
        default="epsilon-greedy",
        choices={name: behaviour.title for name, behaviour in BEHAVIOURS.items()},
    ),
    "alpha": Setting(
        kind=float,
        label="α",
        help=N_("Learning rate: how far each update moves toward its target. 1/n averages all the targets."),
        default=0.1,
        study_values=(0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    ),
    "gamma": Setting(
        kind=float,
        label="γ",
        help=N_("Discount: how much a reward one step later is worth now."),
        default=0.9,
        study_values=(0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99),
    ),
    "epsilon": Setting(
        kind=float,
        label="ε",
        help=N_("Exploration: the chance of taking a random action."),
        default=0.1,
        study_values=(0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
    ),
    "alpha_decay": Setting(
        kind=float,
        label=N_("α decay"),
        help=N_("α is multiplied by this as each episode begins."),
        default=1.0,
        study_values=(0.98, 0.99, 0.995, 0.999, 1),
    ),
    "epsilon_decay": Setting(
        kind=float,
        label=N_("ε decay"),
        help=N_("ε is multiplied by this as each episode ends."),
        default=1.0,
        study_values=(0.5, 0.8, 0.9, 0.95, 0.99, 1),
    ),
    "temperature": Setting(
        kind=float,
        label=N_("Temperature"),
        help=N_("Softmax's temperature: near 0 only the best counts; when high, all do."),
        default=1.0,
        high=1e6,
        study_values=(0.1, 0.25, 0.5, 1, 2, 4),
    ),
    "c": Setting(
        kind=float,
        label="c",
        help=N_("The size of the bonus c · √(ln N(s) / N(s,a)), which favours the actions that were tried least."),
        default=2.0,
        high=1e6,
        study_values=(0.125, 0.25, 0.5, 1, 2, 4),
    ),
}
OF_FEATURES = {
    "features": Setting(
        kind=str,
        label=N_("Features"),
        help=N_("Q is a weighted sum of these, in place of a table. A file of features may be given too."),
        default=NO_FEATURES,
        choices=FEATURES,
        as_text=as_table_text,
    ),
    "weights": Setting(
        kind=str,
        label=N_("Starting weights"),
        help=N_("A number for each feature, as in 1 3; or some by name, as in near=1 cost=3. The others start at 0."),
        default="",
        as_text=weights_text,
    ),
    "without": Setting(
        kind=str,
        label=N_("Features off"),
        help=N_("The names of features that count as 0, with commas between them. Their weights are kept."),
        default="",
        as_text=names_text,
    ),
    "tilings": Setting(
        kind=int,
        label=N_("Tilings"),
        help=N_("How many tilings lie over one another, each a little shifted. They share α."),
        default=8,
        low=1,
        high=64,
        study_values=(1, 2, 4, 8, 16),
    ),
    "tiles": Setting(
        kind=int,
        label=N_("Tiles a side"),
        help=N_("How many tiles of one tiling span each axis. Fewer are larger, and generalise further."),
        default=8,
        low=1,
        high=100,
        study_values=(2, 4, 8, 16, 32),
    ),
    "block_size": Setting(
        kind=int,
        label=N_("Block size"),
        help=N_("The side of a block, in cells. All its cells share their values."),
        default=2,
        low=1,
        high=1000,
        study_values=(1, 2, 3, 4, 6),
    ),
}
_OF_THE_RUN = {
    "until_stable": Setting(
        kind=int,
        label=N_("Stable after"),
        help=N_("Stop once the policy is unchanged for this many episodes in a row."),
        default=None,
        low=1,
        high=1e9,
    ),
    "initial_q": Setting(
        kind=float,
        label=N_("Starting Q"),
        help=N_("Every entry's value at the start. A high one makes the agent explore."),
        default=None,  # as the world gives it
        low=-LARGEST_VALUE,
        high=LARGEST_VALUE,
        restarts=True,
        study_values=(-10, -5, -1, 0, 1, 5, 10),
    ),
    "seed": Setting(
        kind=int,
        label=N_("Seed"),
        help=N_("Fixes every random draw: the same seed gives the same run."),
        default=0,
        high=2**32 - 1,
        restarts=True,
    ),
}
OF_ALGORITHMS = {name: setting for algorithm in ALGORITHMS.values() for name, setting in algorithm.settings.items()}
SETTINGS = _OF_LEARNING | OF_FEATURES | OF_ALGORITHMS | _OF_THE_RUN
LEARNERS_SETTINGS = tuple(
    name
    for name in SETTINGS
    if name not in OF_ALGORITHMS or any(name in algorithm.settings for algorithm in LEARNERS.values())
)
OF_BEHAVIOURS = {name for behaviour in BEHAVIOURS.values() for name in behaviour.settings}
OPTIONAL_SETTINGS = {*OF_ALGORITHMS, *OF_BEHAVIOURS, *OF_FEATURES}


def checked(changes: Mapping[str, object]) -> dict[str, Any]:
    """The changes under their proper names and types; `Alpha-Decay` and `lambda_` are understood."""
    result: dict[str, Any] = {}
    for key, given in changes.items():
        name = key.lower().replace("-", "_").rstrip("_")
        if name not in SETTINGS:
            raise InputError(tr("There is no setting '{name}'.", name=key) + " " + hint(name, SETTINGS))
        with of_setting(name):
            result[name] = _read(name, given)
    return result


def _read(name: str, given: object) -> Any:
    schedule = str(given).replace(" ", "").lower().replace("n+1", "1+n")
    if schedule in SCHEDULES.get(name, ()):
        return schedule
    if name in SCHEDULES and re.fullmatch(r"1/.*[a-z].*", schedule):
        message = N_("{name} cannot follow '{given}'. Its schedules are: {schedules}.")
        raise InputError(tr(message, name=name, given=given, schedules=listing(SCHEDULES[name])))
    return SETTINGS[name].read(name, given)


def with_label(error: InputError) -> str:
    """A refusal as a window words it: a setting goes by the label of its control, and not by its name in a file."""
    if not error.setting:
        return str(error)
    return tr(SETTINGS[error.setting].label) + str(error).removeprefix(error.setting)
