"""What a feature of the window may reach. Each is a QObject that is given the desk and plugs itself in."""

from dataclasses import dataclass

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QMainWindow

from app.control.appearance import Appearance
from app.control.lesson_controller import LessonController
from app.control.opening import Opener
from app.control.playback import Playback
from app.control.session import Session
from app.control.view_state import ViewState
from app.screens.learn import LearnScreen
from app.screens.switcher import Switcher
from app.widgets.actions import Actions
from app.widgets.banner import Banner


@dataclass(frozen=True)
class AppContext:
    window: QMainWindow
    closed: SignalInstance  # the workers have ended, so `opener.runs` may be read; it may come twice
    actions: Actions
    appearance: Appearance
    banner: Banner
    session: Session
    view_state: ViewState
    playback: Playback
    lesson_controller: LessonController
    opener: Opener
    learn: LearnScreen
    switcher: Switcher
