import os

import pytest

from engine import words

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def english():
    yield
    words.set_language("en")
