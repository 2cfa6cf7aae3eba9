"""A page's numbers under methods other than a table of Q."""

import pytest

from engine.editing.lesson.subjects import fitting_subjects
from engine.errors import InputError
from engine.worlds import load_world
from tests.engine.lesson_pages import one_page


def test_the_fields_of_a_network_are_those_of_the_batchs_first_row():
    caption = "{reward} {ahead} {gamma} {target} {old} {td_error}"
    numbers = one_page("gridworld", {"algorithm": "dqn"}, caption, steps=1500, show="batch").numbers
    assert numbers["target"] == pytest.approx(numbers["reward"] + numbers["gamma"] * numbers["ahead"], rel=1e-5)
    assert numbers["td_error"] == pytest.approx(numbers["target"] - numbers["old"])


@pytest.mark.parametrize(("algorithm", "more"), [("monte-carlo", {}), ("n-step-sarsa", {"n": 20})])
def test_the_fields_of_a_long_return_are_those_of_the_update_on_show(algorithm, more):
    page = one_page("gridworld", {"algorithm": algorithm, **more}, "{old} {target} {new} {alpha}", episodes=3)
    numbers = page.numbers
    assert numbers["old"] == page.moment.snapshot.last_step.update.old
    assert numbers["new"] == pytest.approx(numbers["old"] + numbers["alpha"] * (numbers["target"] - numbers["old"]))


def test_epsilon_follows_its_schedule():
    assert one_page("gridworld", {"epsilon": "1/k"}, "{epsilon}", episodes=4).caption == "0.25"


@pytest.mark.parametrize(
    "keys",
    [{"caption": "{V(s1)}"}, {"show": "estimates"}, {"show": "equation", "select": ["s1"]}],
)
def test_reinforce_with_no_baseline_shows_the_values_as_they_began(keys):
    snapshot = one_page("lecture-2", {"algorithm": "reinforce"}, episodes=2, **keys).moment.snapshot
    assert snapshot.episodes == 2
    assert snapshot.values.tolist() == one_page("lecture-2", {"algorithm": "reinforce"}).moment.snapshot.values.tolist()


def test_a_policy_gradient_has_a_greedy_path():
    page = one_page("gridworld", {"algorithm": "actor-critic"}, "{path}", episodes=300, path=True)
    assert page.caption == "7"  # three cells north and four east


@pytest.mark.parametrize(
    ("world", "settings", "subject"),
    [("corridor", {}, "equation"), ("lecture-2", {"algorithm": "reinforce"}, "equation"), ("baird", {}, "curve")],
)
def test_the_editor_offers_no_subject_that_has_nothing_to_show(world, settings, subject):
    counts = {"steps": 5} if world == "baird" else {"episodes": 2}
    assert subject not in fitting_subjects(one_page(world, settings, show="board", **counts))


def test_with_no_baseline_the_error_of_reinforce_is_the_return():
    numbers = one_page("lecture-2", {"algorithm": "reinforce"}, "{td_error} {target} {ahead}", episodes=2).numbers
    assert (numbers["td_error"], numbers["ahead"]) == (numbers["target"], 0)


@pytest.mark.parametrize("show", ["equation", "curve", "estimates"])
def test_a_state_that_has_no_values_of_its_own_is_refused(show):
    state = load_world("cat-8x8-relative").state_name(0)
    with pytest.raises(InputError, match="depend on more than the state"):
        one_page("cat-8x8-relative", {"features": "mouse"}, show=show, select=[state], bellman="v-from-q")
