"""qboard's engine. For notebooks it offers the names in `__all__`; see docs/reference/python.md."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.api import InputError, Run, compare_setups, from_arrays, replay_steps, solve, watch

__all__ = ["InputError", "Run", "compare_setups", "from_arrays", "replay_steps", "solve", "watch"]


def __getattr__(name: str) -> Any:
    """The API loads the whole engine, for which the window's first paint must not wait."""
    if name not in __all__:
        raise AttributeError(f"module 'engine' has no attribute '{name}'")
    import engine.api

    return getattr(engine.api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
