"""Which subjects a page could have in place of its own."""

from engine.editing.lesson.blocks import Table
from engine.explain.model import counts_of
from engine.explain.network import has_network
from engine.explain.weight_list import has_weights
from engine.i18n import N_
from engine.lessons.page import Page
from engine.lessons.runs import updated_entry
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld
from engine.worlds.tabular import TabularWorld

TITLES = {  # by the names of engine.lessons.subjects.registry
    "title": N_("Title page"),
    "text": N_("Text"),
    "rules": N_("Rules"),
    "board": N_("Board"),
    "update": N_("Board and update"),
    "ask": N_("Board and update"),
    "backup": N_("Backup diagram"),
    "equation": N_("Bellman equation"),
    "table": N_("Table"),
    "curve": N_("Curve"),
    "loop": N_("Agent and environment"),
    "cycle": N_("Cycle"),
    "code": N_("Pseudo-code"),
    "model": N_("Model"),
    "weights": N_("Weights"),
    "network": N_("Network"),
    "batch": N_("Batch"),
    "question": N_("Question"),
    "boards": N_("Two boards"),
    "estimates": N_("Estimates"),
    "games": N_("Games"),
    "seeds": N_("Seeds"),
    "comparison": N_("Curves"),
}


def fitting_subjects(page: Page) -> list[str]:
    """The subjects that its runs can be shown by."""
    if page.moment is None:
        return ["title", "text"]
    snapshot = page.moment.snapshot
    games = []
    if isinstance(snapshot.world, CatAndMouseWorld):
        games = ["games"]
    if page.plan is not None:
        return ["comparison", "boards", *games]
    if page.step.seeds:
        return ["seeds"]
    if page.step.runs:
        return ["boards", *games]
    names = ["board", "update"]
    if snapshot.last_step is not None:
        names += ["backup", "loop", "code"]
    if snapshot.planning is None and snapshot.steps and (snapshot.episodes or page.step.select):
        names.append("curve")
    has_equations = isinstance(snapshot.world, TabularWorld) and snapshot.settings.learns_values
    if has_equations and (page.step.select or updated_entry(snapshot)):
        names.append("equation")
    if counts_of(snapshot) is not None and snapshot.last_step is not None:
        names.append("model")
    if has_weights(snapshot):
        names.append("weights")
    if has_network(snapshot):
        names += ["network", "batch"] if updated_entry(snapshot) else ["network"]
    return names + games


def keys_for(name: str, page: Page) -> Table:
    """The changes to a page's keys that give it this subject. With no selection, an equation is the last update's."""
    changes: Table = {"show": name}
    if name not in ("update", "backup"):
        changes["ask"] = False
    if name == "equation" and page.moment and not page.step.select and (entry := updated_entry(page.moment.snapshot)):
        changes["select"] = [page.moment.snapshot.world.state_name(entry[0])]
    return changes
