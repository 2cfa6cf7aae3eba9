"""The process that warms the cache for the lessons named in its arguments. It has no Qt, and a low priority."""

import ctypes
import os
import sys
import threading
import time

BUNDLE_OPTION = "--warm-cache"  # by which the bundle's programs run `main`
_HEARTBEAT_SECONDS = 0.2
_LOWEST_PRIORITY = 19
_IDLE_PRIORITY_CLASS = 0x40
_THIS_PROCESS = ctypes.c_void_p(-1)
_STANDARD_OUTPUT = 1


def main(lessons: list[str]) -> None:
    """Warm each lesson, for as long as the window that started this process is there."""
    _lower_priority()  # first, since on Linux only later threads inherit it
    threading.Thread(target=_end_with_the_window, daemon=True).start()
    from engine.lessons.warming import cold_lessons, warm
    from engine.native import cache

    cache.remove_abandoned_drafts()
    for name in lessons:
        if name in cold_lessons():  # another process may have come to it first
            warm(name)


def _lower_priority() -> None:
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetPriorityClass(_THIS_PROCESS, _IDLE_PRIORITY_CLASS)
    else:
        os.nice(_LOWEST_PRIORITY)


def _end_with_the_window() -> None:
    """The window holds the other end of the output, so writing fails once it has gone, even by a crash.

    Waiting for the end of the input would be simpler, but on Windows a pending read there can hang an import.
    """
    try:
        while True:
            os.write(_STANDARD_OUTPUT, b".")
            time.sleep(_HEARTBEAT_SECONDS)
    except OSError:
        os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1:])
