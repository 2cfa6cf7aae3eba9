"""What a feature of the window may reach. Each is a QObject that is given the desk and plugs itself in."""

from dataclasses import dataclass

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QMainWindow

from app.actions import Actions
from app.appearance import Appearance
from app.conductor import Conductor
from app.opening import Opener
from app.panels.banner import Banner
from app.screens.learn import LearnScreen
from app.screens.switcher import Switcher
from app.session import Session
from app.showing import Showing
from app.tutor import Tutor


@dataclass(frozen=True)
class Desk:
    window: QMainWindow
    closed: SignalInstance  # the workers have ended, so `opener.runs` may be read; it may come twice
    actions: Actions
    appearance: Appearance
    banner: Banner
    session: Session
    showing: Showing
    conductor: Conductor
    tutor: Tutor
    opener: Opener
    learn: LearnScreen
    switcher: Switcher
