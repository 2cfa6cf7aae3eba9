import os

import pytest

from engine import i18n

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["QBOARD_WARM"] = "0"  # no window of a test starts compiling the lessons


@pytest.fixture(autouse=True, scope="session")
def session_home(tmp_path_factory):
    """Fixtures that outlive a test stay out of the user's own folder too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QBOARD_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Each test has kept runs of its own."""
    monkeypatch.setenv("QBOARD_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def english():
    yield
    i18n.set_language("en")
