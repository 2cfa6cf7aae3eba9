"""What a sheet says beside its formula, so that it can be worked from the page alone; or why it could not be."""

from collections.abc import Iterator

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.explain.sums import weight
from engine.homework.worksheet.exercise import Exercise
from engine.homework.worksheet.steps import StepExercise
from engine.i18n import N_, number, tr
from engine.settings import BY_STEP, OF_ALGORITHMS, SCHEDULE_HELP, SETTINGS, Settings
from engine.worlds.grid.layout import GridLayout

_DECAYS = ("alpha_decay", "epsilon_decay")
_POLICY_RULES = {  # the behaviours whose probabilities follow from the values on the sheet
    "epsilon-greedy": N_("π shares ε equally among all of a state's actions, and 1 − ε equally among its best."),
    "softmax": N_("π(a|s) is exp(Q(s,a) / temperature), divided by the sum of these over the state's actions."),
}
_SLIPS = {
    "forward": N_("as intended with probability {probability}"),
    "left": N_("to its left with {probability}"),
    "right": N_("to its right with {probability}"),
    "back": N_("backwards with {probability}"),
}


def why_no_sheet(settings: Settings) -> str:
    """Why a sheet could not give all that these settings need. Empty if it can."""
    if settings.rule.plans:
        return ""
    if settings.uses_features:
        return tr("A worksheet is worked on a table, with no features. For those, use the worked solution.")
    if not LEARNERS[settings.algorithm].has_worksheet(settings.options):
        refusal = tr("{algorithm} cannot be worked by hand from a table of steps.", algorithm=tr(settings.rule.title))
        reason = tr("With these settings it needs more than the values and the steps that a sheet shows.")
        return f"{refusal} {reason} {tr('Choose another algorithm, such as Q-learning or SARSA.')}"
    if "behaviour" not in _settings_that_count(settings) or settings.behaviour in _POLICY_RULES:
        return ""
    if settings.acting.has_table:
        return tr("A worksheet does not show the policy table. Choose another behaviour.")
    return tr("This behaviour's probabilities do not follow from the values on a sheet. Choose another behaviour.")


def given_settings(settings: Settings) -> list[str]:
    """Each setting that a student needs, such as `α = 0.5`."""
    return [f"{tr(SETTINGS[name].label)} = {_written(settings, name)}" for name in _settings_that_count(settings)]


def notes(exercise: Exercise) -> list[str]:
    """The sentences that go under the formula."""
    sentences: list[str] = []
    if isinstance(exercise, StepExercise):
        sentences += map(tr, _learning_notes(exercise))
    sentences.append(tr("A terminal state is worth 0."))
    sentences += _world_notes(exercise.world.whole)
    return list(dict.fromkeys(sentences))


def _settings_that_count(settings: Settings) -> list[str]:
    """The steps are given, so the behaviour counts only where the rule averages over it."""
    if settings.rule.plans:
        return ["gamma"]
    names = ["alpha", "gamma", "alpha_decay", *LEARNERS[settings.algorithm].given_settings(settings.options)]
    return [name for name in names if settings.uses(name) and not (name in _DECAYS and settings.get(name) == 1)]


def _written(settings: Settings, name: str) -> str:
    value = settings.get(name)
    choices = SETTINGS[name].choices
    if isinstance(value, str):
        return tr(choices[value]) if choices else value
    if isinstance(value, bool):
        return tr("yes") if value else tr("no")
    return number(value, 12)


def _learning_notes(exercise: StepExercise) -> Iterator[str]:
    settings = exercise.settings
    algorithm = LEARNERS[settings.algorithm]
    names = _settings_that_count(settings)
    yield from algorithm.instructions(settings.options)
    for name in names:
        if name in _DECAYS or name in OF_ALGORITHMS:
            yield SETTINGS[name].help
        if settings.get(name) in SCHEDULE_HELP:
            yield SCHEDULE_HELP[settings.get(name)]
    if "alpha_decay" in names:
        yield N_("That includes the first episode.")
    if settings.alpha_schedule == BY_STEP and algorithm.delays_updates:
        yield N_("An update takes the t of the step at which it is made.")
    if exercise.final_entries:
        yield N_("The bracket is worked out once a step, from that step's own s, and all the values share it.")
        if settings.by_count and settings.alpha_schedule != BY_STEP:
            yield N_("Only the steps taken from a value count toward its n.")
    if "behaviour" in names:
        yield _POLICY_RULES[settings.behaviour]
    if not exercise.steps[-1].ends:
        yield N_("The last episode goes on after these steps.")
    if algorithm.delays_updates:
        yield N_("Write each update on the row of the step whose value it changes, and a dash on a row that has none.")
    if any(step.cut_off for step in exercise.steps) and not algorithm.waits_for_episode_end:
        yield N_("Where an episode is cut off, s′ is not terminal, and its value still counts.")


def _world_notes(world: World) -> Iterator[str]:
    """Why a move on the map may not end where it points."""
    if not isinstance(world, GridLayout):
        return
    file = world.file
    if file.slip.forward != 1:
        probabilities = dict(file.slip)
        ways = [
            tr(way, probability=weight(probabilities[turn])[0]) for turn, way in _SLIPS.items() if probabilities[turn]
        ]
        yield tr("Moves slip: each goes {ways}.", ways=", ".join(ways))
    if file.blocked == "stay":
        yield tr("A move into a wall or the edge leaves the agent where it is.")
    if file.wind and any(file.wind):
        yield tr("The wind then pushes the agent north, by the strength of the column that it left.")
        if file.gusts:
            gusts = weight(file.gusts)[0]
            yield tr(
                "A wind is one stronger with probability {probability}, and as often one weaker.", probability=gusts
            )
    if any(kind.send_to or kind.jump_to for kind in world.kinds.values()):
        yield tr("Some cells send the agent elsewhere: s′ is where it ends up.")
