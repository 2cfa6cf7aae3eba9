import pytest

from app.main_window import MainWindow
from app.preferences import preferences
from app.style import theme
from tests.app.driver import Driver


@pytest.fixture(autouse=True)
def home(own_home, tmp_path, monkeypatch):
    """Preferences and kept work go to a folder of the test's own."""
    monkeypatch.setenv("QBOARD_HOME", str(tmp_path / "home"))
    preferences().setValue("language", "en")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def plain_application(qapp):
    """What a window sets for the whole application, as at the start, so that no test depends on the one before."""
    theme.apply(theme.LIGHT, theme.BASE_PIXELS)
    qapp.clipboard().clear()


@pytest.fixture
def launch(qtbot):
    """Opens a window, and returns its `Driver`. A test fails if the worker meets an unexpected error."""
    drivers = []

    def open_window():
        window = MainWindow()
        driver = Driver(window)
        drivers.append(driver)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        driver.wait()
        return driver

    yield open_window
    for driver in drivers:
        driver.window.close()
        driver.window.deleteLater()
    crashes = [crash for driver in drivers for crash in driver.crashes]
    assert not crashes, crashes[0]


@pytest.fixture
def lecturer(launch):
    return launch()
