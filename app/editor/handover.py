"""Putting an edited world under the learner, which keeps what it knows."""

from PySide6.QtCore import QObject

from app.desk import Desk
from app.opening import is_chase
from app.screens.switcher import CHASE, EDIT, GRID
from engine import commands
from engine.mdp import World
from engine.words import tr


class Handover(QObject):
    """Play stops on coming to the Edit tab, and goes on once the world has been applied."""

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self.desk, self._paused, self._was_playing = desk, False, False
        desk.conductor.running_changed.connect(self._follow)
        desk.switcher.switched.connect(self._follow)

    def _follow(self) -> None:
        playing, editing = self.desk.conductor.playing, self.desk.switcher.name == EDIT
        self._paused = editing and (self._paused or (self._was_playing and not playing))
        self._was_playing = playing

    def apply(self, world: World) -> None:
        desk, snapshot, resume = self.desk, self.desk.session.snapshot, self._paused
        if snapshot is None or is_chase(snapshot.world) != is_chase(world):
            desk.banner.refuse(tr("The run is in another kind of world. Use Learn here."))
            return
        sent: list[commands.Command] = [commands.ChangeWorld(world)]
        if world.gamma != snapshot.world.gamma:
            sent.append(commands.Configure({"gamma": world.gamma}))
        desk.tutor.leave()
        desk.conductor.send(*sent)
        desk.switcher.go_to(CHASE if is_chase(world) else GRID)
        if resume and not desk.conductor.playing:
            desk.conductor.play()
