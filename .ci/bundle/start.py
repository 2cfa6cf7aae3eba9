"""What both of the bundle's programs run: `qboard`, which has a console, and `qboard-gui`, which has none."""

import os
import sys
from pathlib import Path


def spare_other_programs() -> None:
    """A browser or a dialog that qboard starts must load the system's libraries, not the bundle's."""
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # and a second qboard must find the bundle's again
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--homework-runner"]:  # the child process of `qboard check`
        from engine.homework.check.runner import main as runner

        runner.main(*arguments[1:])
    elif arguments[:1] == ["--warm-cache"]:  # a child process of the window
        from app.compiling import child

        child.main(arguments[1:])
    elif arguments[:1] == ["--self-test"]:
        import self_test

        self_test.main(*arguments[1:])
    elif Path(sys.executable).stem == "qboard-gui":
        from app import launch

        launch.main()
    else:
        import desktop

        from app import cli

        desktop.add_options(cli.qboard)
        cli.main()


if __name__ == "__main__":
    spare_other_programs()
    main(sys.argv[1:])
