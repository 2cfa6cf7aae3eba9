"""Running a command of qboard in the test's own process."""

from click.testing import CliRunner

from app.cli import qboard


def run(line, code=0):
    """The result of a line, or of a list of words. It must end with this exit code, unless that is None."""
    words = line.split() if isinstance(line, str) else [str(word) for word in line]
    result = CliRunner().invoke(qboard, words, catch_exceptions=False)
    assert code is None or result.exit_code == code, result.output
    return result
