import os

import pytest

from engine import i18n

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def english():
    yield
    i18n.set_language("en")
