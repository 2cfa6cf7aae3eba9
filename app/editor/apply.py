"""Applying an edited world to the current run, which keeps what it has learned."""

from PySide6.QtCore import QObject

from app.context import AppContext
from engine import commands
from engine.core.mdp import World
from engine.i18n import tr

EDIT = "edit"  # the name of the editor's screen


class WorldApplier(QObject):
    """Changes the run's world. If opening the Edit screen paused the run, it plays again afterwards."""

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.context = context
        self._paused = False
        self._was_playing = False
        context.playback.running_changed.connect(self._note_pause)
        context.screens.switched.connect(self._note_pause)

    def _note_pause(self) -> None:
        playing = self.context.playback.playing
        editing = self.context.screens.current_name == EDIT
        self._paused = editing and (self._paused or (self._was_playing and not playing))
        self._was_playing = playing

    def apply(self, world: World) -> None:
        """Continue the run in a world of the same family, with that world's γ."""
        context = self.context
        snapshot = self.context.session.snapshot
        resume = self._paused
        if snapshot is None or snapshot.world.family != world.family or snapshot.world.axes != world.axes:
            context.banner.refuse(tr("The run is in another kind of world. Use Learn here."))
            return
        to_send: list[commands.Command] = [commands.ChangeWorld(world)]
        if world.gamma != snapshot.world.gamma:
            to_send.append(commands.Configure({"gamma": world.gamma}))
        context.playback.send(*to_send)
        context.screens.go_to(world.family)
        if resume and not context.playback.playing:
            context.playback.play()
