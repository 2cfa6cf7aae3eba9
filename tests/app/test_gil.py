"""Other threads give way while the window has something to paint."""

import threading

from PySide6.QtWidgets import QApplication, QWidget

from app.style import gil


def test_a_thread_gives_way_until_the_window_is_painted(qtbot, monkeypatch):
    class Window(QWidget):
        def paintEvent(self, event):
            still_waiting.append(thread.is_alive())

    monkeypatch.setattr(gil, "_LONGEST_CLAIM_SECONDS", 60)
    still_waiting = []
    thread = threading.Thread(target=gil.give_way, daemon=True)
    qtbot.addWidget(window := Window())
    with qtbot.waitExposed(window):
        window.show()
    QApplication.processEvents()
    gil.claim()
    thread.start()
    thread.join(0.02)
    window.update()
    QApplication.processEvents()
    thread.join(10)
    assert still_waiting[-1]
    assert not thread.is_alive()
