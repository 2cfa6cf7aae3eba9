"""The steps of one lesson's file, each played when it is first wanted."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from engine import commands
from engine.compare.experiment import labels
from engine.compare.plan import Plan, with_an_end
from engine.compare.results import Comparison
from engine.core.mdp import World
from engine.core.schemas import Text
from engine.core.work import Work
from engine.errors import InputError, located, one_of
from engine.explain.views import VIEWS_WITHOUT_TRUTH
from engine.i18n import count, in_language, tr
from engine.lessons.captions import Fact, fact_for, fields_of
from engine.lessons.file import MAX_STEPS, LessonFile, LessonStep, RunTable, missing, with_known_words, world_beside
from engine.lessons.page import Page
from engine.lessons.plans import as_asked, comparable, plan_of
from engine.lessons.runs import Moment, Run, RunPlayer, columns_in, perform
from engine.lessons.subjects.base import Needs, Situation, Subject, Tested
from engine.lessons.subjects.registry import SUBJECTS, subject_name
from engine.settings import Settings, checked, settings_for
from engine.simulation import Simulation
from engine.timeline.summary import BranchSummary
from engine.worlds import parse_world


class Chapter:
    """One file's own steps. Making it checks all that can be checked without running anything.

    A step that is about `runs` or a comparison stands alone. The others share one run, which goes on from each to the
    next, so playing one first plays those before it, back to where the run began.
    """

    def __init__(self, path: Path, file: LessonFile, worlds: Mapping[str, str] | None = None) -> None:
        """`worlds` has the texts of those that are in no file yet, by name."""
        self._unsaved_worlds = worlds or {}
        self.path = path
        self.file = file
        self.steps: dict[int, LessonStep] = {}  # by their index in the file, without those that include
        self.plans: dict[int, Plan] = {}
        self.own_plan: Plan | None = None  # that of the file's `[compare]`
        self._worlds: dict[str, World] = {}
        self._cut_off_worlds: dict[str, World] = {}
        self.comparisons: dict[Plan, Comparison] = {}
        self._tested: Tested = {}
        self._pages: dict[int, Page] = {}
        self._in_run: list[int] = []
        self._player: tuple[int, RunPlayer] | None = None  # and the last step that it played
        self.world = self._world(file.world)
        with located("settings"):
            settings_for(self.world, file.settings)
        self._columns = columns_in(self.world, file.table)
        if file.compare is not None:
            with located("settings"):
                shared = comparable(file.settings)
            with located("[compare]"):
                self.own_plan = plan_of(self._world_with_an_end(file.world), file.compare, shared, {})
        for index, step in enumerate(file.step):
            if step.include is None:
                with located(tr("step {number}", number=index + 1)):
                    self._add(index, step)

    def play(self, index: int) -> Work[Page]:
        """The page of a step, numbered as in this file. An impossible step is refused by its number."""
        if index not in self._pages:
            for needed in self._way_to(index):
                with located(tr("step {number}", number=needed + 1)):
                    page = yield from self._play(needed)
                self._pages.setdefault(needed, page)
        return self._pages[index]

    def runs_for(self, index: int) -> Work[list[Run]]:
        """The runs of a step, for `page_of`. They stand at its moment until another step is played."""
        for earlier in self._way_to(index)[:-1]:
            yield from self._go_on(earlier)
        return (yield from self._runs(index))

    def world_texts(self) -> dict[str, str]:
        """The text of each of its worlds, by name."""
        return {name: world.text for name, world in self._worlds.items()}

    def _add(self, index: int, step: LessonStep) -> None:
        if "caption" not in step.model_fields_set:
            raise missing("caption")
        if step.pages is not None:
            raise InputError("pages: " + str(missing("include")))
        step = with_known_words(step).model_copy(update={"show": subject_name(step, self.file)})
        self.steps[index] = step
        needs = _subject(step).needs
        table = step.compare or self.file.compare
        if step.world is not None:
            self._world(step.world)
        for earlier in step.history:
            if earlier.change_world is not None:
                self._world(earlier.change_world)
        if needs is Needs.COMPARISON and table is None:
            raise missing("compare")
        if step.show != "seeds":
            _refuse_keys(step, "seeds")
        elif not step.runs:
            raise missing("runs")
        if needs is Needs.RUNS and step.runs:
            _refuse_keys(step, *_ONLY_FOR_THE_RUN, "compare", "study", "measure", "axis")
            _refuse_keys(step, "episodes" if step.show == "seeds" else "steps")
            for number, run in enumerate(step.runs, 1):
                with located("runs, " + tr("item {number}", number=number)):
                    self._world(run.world or step.world or self.file.world)
                    checked(run.settings)
                    if step.show == "seeds":
                        _refuse_keys(run, "episodes")
        elif needs in (Needs.RUNS, Needs.COMPARISON) and table is not None:
            _refuse_keys(step, *_ONLY_FOR_THE_RUN, "steps", "runs")
            if table.batch:  # it has curves, and no run to show
                _refuse_keys(step, "episodes", "study")
                one_of("show", str(step.show), ["comparison"])
            one_of("view", step.view or "policy", VIEWS_WITHOUT_TRUTH)
            world = self._world_with_an_end(step.world or self.file.world)
            plan = plan_of(world, table, comparable(self.file.settings), comparable(step.settings))
            self.plans[index] = as_asked(plan, step)
        else:
            _refuse_keys(step, "runs", "compare", "study", "measure", "axis")
            if shares_run(step, self.file):
                self._in_run.append(index)

    def _world(self, name: str) -> World:
        if name not in self._worlds and name in self._unsaved_worlds:
            self._worlds[name] = parse_world(self._unsaved_worlds[name], Path(name).stem)
        elif name not in self._worlds:
            self._worlds[name] = world_beside(self.path, name)
        return self._worlds[name]

    def _world_with_an_end(self, name: str) -> World:
        if name not in self._cut_off_worlds:
            self._cut_off_worlds[name] = with_an_end(self._world(name))
        return self._cut_off_worlds[name]

    def _way_to(self, index: int) -> list[int]:
        """The steps to play, in order: this one, after those of its run that the player has yet to play."""
        if index not in self._in_run:
            return [index]
        way: list[int] = []
        for earlier in reversed(self._in_run[: self._in_run.index(index) + 1]):
            if self._player and self._player[0] == earlier and way:
                return way
            way.insert(0, earlier)
            if self.steps[earlier].restarts:
                break
        return way

    def _play(self, index: int) -> Work[Page]:
        runs = yield from self._runs(index)
        return (yield from self.page_of(index, self.steps[index], runs))

    def _runs(self, index: int) -> Work[list[Run]]:
        step = self.steps[index]
        plan = self.plans.get(index)
        runs: list[Run] = []
        if index in self._in_run:
            runs = [(yield from self._go_on(index))]
        elif plan is not None and not plan.batch:
            runs = yield from _runs_of_plan(plan, step.episodes or 0)
        elif step.runs:
            runs = yield from self._runs_of_step(step)
        return runs

    def page_of(self, index: int, step: LessonStep, runs: list[Run]) -> Work[Page]:
        """The page that a step's runs make. `step` may differ from the file's in its words and in what it shows."""
        plan = self.plans.get(index)
        situation = Situation(step, runs, plan, self.file.truth, self.comparisons, self._tested)
        subject = yield from _subject(step).play(situation)
        facts: dict[str, Fact] = {}
        for key, texts in _texts(step).items():
            with located(key):
                facts |= {field: fact_for(field, runs, subject.numbers()) for field in fields_of(texts)}
        return Page(
            step=step,
            subject=subject,
            facts=facts,
            moment=runs[-1].moment if runs else None,
            plan=plan,
            shows_truth=self.file.truth,
            titles=self.file.title,
            number=index,
            count=len(self.file.step),
        )

    def _go_on(self, index: int) -> Work[Run]:
        """Play a step of the shared run."""
        step = self.steps[index]
        if step.restarts or index == self._in_run[0]:
            player = self._new_player(index)
            step = step.model_copy(update={"settings": {}})  # the run has begun with them
        else:
            assert self._player is not None
            player = self._player[1]
        self._player = None  # if this work is dropped or refused, the player is of no more use
        for number, earlier in enumerate(step.history, 1):
            with located("history, " + tr("item {number}", number=number)):
                yield from player.play_earlier(earlier, self._worlds.get(earlier.change_world or ""))
        moment = yield from player.play(step)
        self._player = index, player
        return Run(player.simulation, moment)

    def _new_player(self, index: int) -> RunPlayer:
        names = [self.steps[earlier].world for earlier in self._in_run if earlier <= index]
        world = self._world([self.file.world, *filter(None, names)][-1])
        settings = settings_for(world, checked(self.file.settings) | checked(self.steps[index].settings))
        if world is self.world:
            return RunPlayer(commands.Begin(world, settings), self._columns)
        return RunPlayer(commands.Begin(world, settings))

    def _runs_of_step(self, step: LessonStep) -> Work[list[Run]]:
        worlds = [self._world(table.world or step.world or self.file.world) for table in step.runs]
        shared = checked(self.file.settings) | checked(step.settings)
        setups = [settings_for(world, shared | checked(t.settings)) for world, t in zip(worlds, step.runs, strict=True)]
        runs = []
        for index, table in enumerate(step.runs):
            label: Callable[[], str] = partial(_label, setups, index)
            if table.label is not None:
                label = partial(in_language, table.label)
            episodes = step.episodes if table.episodes is None else table.episodes
            runs.append((yield from _trained(worlds[index], setups[index], episodes or 0, label, step.steps)))
        return runs


_ONLY_FOR_THE_RUN = (
    "reset",
    "q",
    "policy",
    "improve",
    "place",
    "push",
    "action",
    "until_stable",
    "drag",
    "about",
    "history",
)


def shares_run(step: LessonStep, file: LessonFile) -> bool:
    """Whether a step has a part in the run that goes on from page to page."""
    if step.include is not None:
        return False
    needs = SUBJECTS[subject_name(step, file)].needs
    if needs in (Needs.RUNS, Needs.COMPARISON):
        return not (step.runs or step.compare or file.compare)
    return needs is Needs.RUN or step.acts or bool(fields_of(_texts(step)))


def _subject(step: LessonStep) -> type[Subject]:
    return SUBJECTS[str(step.show)]


def _texts(step: LessonStep) -> dict[str, list[Text]]:
    """All of a step's texts that may have fields, by key."""
    of_choices = [text for choice in step.choices for text in (choice.text, choice.why)]
    return {"caption": [step.caption], "text": step.text, "choices": of_choices}


def _refuse_keys(table: LessonStep | RunTable, *keys: str) -> None:
    for key in keys:
        if getattr(table, key):
            raise InputError(tr("The key '{key}' plays no part in this kind of page.", key=key))


def _label(setups: Sequence[Settings], index: int) -> str:
    return labels(setups)[index]


def _runs_of_plan(plan: Plan, episodes: int) -> Work[list[Run]]:
    """The first seed of the first and of the last set-up."""
    runs = []
    for index in (0, -1):
        runs.append(
            (yield from _trained(plan.world, plan.setups[index], episodes, partial(_label, plan.setups, index)))
        )
    return runs


def _trained(
    world: World, settings: Settings, episodes: int, label: Callable[[], str], steps: int | None = None
) -> Work[Run]:
    simulation = Simulation.begun(world, settings)
    if steps:
        yield from perform(simulation, commands.Advance(steps=steps))
    while (done := simulation.process.episodes) < episodes:
        yield from perform(simulation, commands.Advance(steps=MAX_STEPS, episodes=episodes - done))
        if simulation.process.episodes == done:
            raise InputError(tr("It has not ended after {steps} steps.", steps=count(MAX_STEPS)))
    moment = Moment(
        snapshot=simulation.snapshot(),
        commands=(commands.Begin(world, settings), commands.Advance(steps=simulation.process.steps)),
        branch=BranchSummary.of(simulation.timeline.branch),
    )
    return Run(simulation, moment, label)
