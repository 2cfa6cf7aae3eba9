"""The comparison that a page of a lesson asks for."""

from dataclasses import replace

from engine.compare.plan import COMPARABLE, Plan, check_axis
from engine.compare.results import MEASURES
from engine.core.mdp import World
from engine.errors import InputError, located, one_of
from engine.i18n import tr
from engine.lessons.file import Changes, CompareTable, LessonStep
from engine.settings import Settings, checked, settings_for


def plan_of(world: World, table: CompareTable, shared: Changes, changes: Changes) -> Plan:
    """A table's plan. `changes` override each set-up, which overrides `shared`. One that could not run is refused."""
    setups: list[Settings] = []
    for index, own in enumerate(table.setups, 1):
        with located("setups, " + tr("item {number}", number=index)):
            setups.append(settings_for(world, shared | comparable(own) | changes))
    plan = Plan(world, tuple(setups), table.seeds, table.episodes, MEASURES[one_of("measure", table.measure, MEASURES)])
    plan = replace(plan, batch=table.batch)
    plan.experiment()
    return plan


def as_asked(plan: Plan, step: LessonStep) -> Plan:
    """The plan with the measure and the study that a step asks for."""
    if step.measure is not None:
        plan = replace(plan, measure=MEASURES[one_of("measure", step.measure, MEASURES)])
    for key, given in step.study.items():
        with located("study"):
            pairs = [comparable({key: value}) for value in given]
            (name,) = pairs[0]
            plan = replace(plan, studied=name, values=tuple(dict.fromkeys(pair[name] for pair in pairs)))
            check_axis(name, plan.values)
            plan.experiment()
    return plan


def comparable(given: Changes) -> Changes:
    """Checked settings, all of which play a part in a comparison."""
    changes = checked(given)
    for name in changes:
        if name not in COMPARABLE:
            raise InputError(tr("{name} plays no part in a comparison.", name=name))
    return changes
