"""The views of the board, by the names that lessons, the command line and the window share."""

from typing import NamedTuple

from engine.i18n import N_

NO_ESTIMATE = N_("This method learns a policy and no values. With a baseline it learns V too.")


class View(NamedTuple):
    """One choice of what the board shows."""

    title: str
    tip: str
    needs_truth: bool = False  # it cannot be drawn without the exact values


VIEWS = {
    "q": View(N_("Q"), N_("Each action's value.")),
    "v": View(N_("V"), N_("Each state's value: its largest Q.")),
    "policy": View(N_("Policy"), N_("What the agent would do in each state.")),
    "visits": View(N_("Visits"), N_("How often each action has been tried.")),
    "truth": View(N_("Truth"), N_("The exact values that this learner is heading for."), needs_truth=True),
    "error": View(N_("Error"), N_("The estimate minus the truth."), needs_truth=True),
}
VIEWS_WITHOUT_TRUTH = {name: view for name, view in VIEWS.items() if not view.needs_truth}
