"""Pictures are written on another thread, while the window's own goes on using Qt."""

import subprocess
import sys
from pathlib import Path

# In a process of its own, since a deadlock over the GIL would stop the tests too.
SVG_BESIDE_CONNECTIONS = """
import threading
from PySide6.QtCore import QSizeF
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QToolButton
from app.export.formats import svg

application = QApplication([])
pairs = [(QToolButton(), QAction()) for _ in range(300)]  # so many that they share each of Qt's locks
pictures = [svg(QSizeF(10, 10), lambda *_: None)]

def write():
    pictures.extend(svg(QSizeF(10, 10), lambda *_: None) for _ in range(30))

writer = threading.Thread(target=write)
writer.start()
while writer.is_alive():
    for button, action in pairs:
        button.setDefaultAction(action)
        button.removeAction(action)
print(len(pictures), len(set(pictures)), pictures[-1].split()[-1].decode())
"""


def test_writing_an_svg_does_not_deadlock_with_a_window_that_connects_signals():
    command = [sys.executable, "-c", SVG_BESIDE_CONNECTIONS]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120)
    assert result.stdout.split() == ["31", "1", "</svg>"], result.stderr
