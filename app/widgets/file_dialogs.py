"""File dialogs that do not block, and that start in the folder last used."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from app.preferences import preferences
from app.widgets.banner import Banner
from engine.i18n import tr


def choose_file(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]], then: Callable[[Path], None]) -> None:
    """`kinds` gives the suffixes under each description."""
    dialog = _dialog(parent, title, {**kinds, tr("All files"): [""]})
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _on_chosen(dialog, lambda name: then(Path(name)))
    dialog.open()


def choose_destination(
    banner: Banner, title: str, kinds: Mapping[str, str], suggested: Path, then: Callable[[Path], None]
) -> None:
    """Over the banner's window. A name that has none of the kinds' suffixes is given that of the chosen kind."""

    def complete(name: str) -> None:
        path = Path(name)
        suffixes = list(kinds.values())
        if path.suffix.lower() not in suffixes:
            chosen = dialog.nameFilters().index(dialog.selectedNameFilter())
            path = path.with_name(path.name + suffixes[chosen])
        if path != Path(name) and _exists(path):  # the dialog asked about another name than this
            message = tr("Nothing was saved, because {name} exists already.", name=path.name)
            banner.inform(message, tr("Replace it"), partial(then, path))
        else:
            then(path)

    # No default suffix is set, since some systems' dialogs add it only after they have asked about replacing.
    dialog = _dialog(banner.window(), title, {kind: [suffix] for kind, suffix in kinds.items()})
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(str(suggested))
    _on_chosen(dialog, complete)
    dialog.open()


def files_in(dragged: QMimeData) -> list[Path]:
    """The local files among what was dragged or pasted."""
    return [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]


def _on_chosen(dialog: QFileDialog, then: Callable[[str], None]) -> None:
    """Qt's own dialog adds to a typed path a file of that name in the folder on show, and then skips `fileSelected`."""

    def take_first(names: list[str]) -> None:
        if names:
            then(names[0])

    dialog.filesSelected.connect(take_first)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # such as a name that is too long, which saving will report
        return False


def _dialog(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("&Look in:"))  # Qt's own translation lacks these two
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of &type:"))
    dialog.setNameFilters([f"{kind} ({' '.join('*' + end for end in ends)})" for kind, ends in kinds.items()])
    _on_chosen(dialog, lambda name: preferences().setValue("folder", str(Path(name).parent)))
    return dialog
