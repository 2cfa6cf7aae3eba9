"""Watching a student's own Gymnasium loop, and checking the updates that it makes. See docs/reference/watch.md.

While the loop runs:  `wrapper` gives each step to the `recorder`, which reads the table through `tables`.
For the report:       `inference` finds the `fit` of a rule and its `rates` to the recorded `steps`, `diagnosis` finds
                      the first step that differs and asks `mistakes` or `strays` why, `excuses` whether a right loop
                      could have done the same, and `report` says so.
For the window:       `saving` plays the steps into a run.
"""

from typing import TYPE_CHECKING, Any

from engine.worlds.gym import import_gymnasium

if TYPE_CHECKING:
    from gymnasium import Env

    from engine.homework.watch.wrapper import WatchedEnv


def watch(env: "Env[Any, Any]", Q: object) -> "WatchedEnv":
    """Wrap an environment, to record a loop's steps and what it does to its table: `env = engine.watch(env, Q)`.

    Args:
        env: A Gymnasium environment with discrete observations and actions.
        Q: The table, as an array, a list, a dict or a DataFrame. If the loop makes new ones, a function: `lambda: Q`.

    Returns:
        An environment that behaves as `env` does. After the loop, its `report()` checks the updates.

    Raises:
        InputError: Gymnasium is not installed, the environment is not discrete, or the table has another form.
    """
    import_gymnasium()
    from engine.homework.watch.wrapper import WatchedEnv

    return WatchedEnv(env, Q)
