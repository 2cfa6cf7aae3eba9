"""Saving a run where a file may be already: work that only that file holds goes to the kept runs first."""

from pathlib import Path
from typing import NamedTuple
from zipfile import is_zipfile

from engine.core.atomic import holds_data, other_kind
from engine.errors import InputError
from engine.files.archive import read_archive
from engine.files.kept_runs import KeptRuns
from engine.files.load import read_timeline
from engine.files.save import CapturedRun
from engine.i18n import tr
from engine.timeline.summary import RunSummary, holds_all, summarise


class SaveResult(NamedTuple):
    """What a save did, beyond writing the file."""

    whole: bool  # False if the run's past and future were more than a file may hold
    moved_to: Path | None  # where the file that was there has gone, among the kept runs

    def notes(self, path: Path) -> list[str]:
        """What the user has to be told about the save to `path`."""
        notes = []
        if self.moved_to is not None:
            moved = tr(
                "{name} held another run, which was moved to the kept runs: {path}", name=path.name, path=self.moved_to
            )
            notes.append(moved)
        if not self.whole:
            notes.append(history_left_out())
        return notes


def history_left_out() -> str:
    """The note for a run that was not saved whole."""
    return tr("Its history has too many edits for one file and was left out: it goes on from here, but not back.")


def check_is_run(path: Path) -> None:
    """Refuse a file that has a run's name but holds something else."""
    if holds_data(path) and not is_zipfile(path):
        raise other_kind(path)


def check_can_be_moved(path: Path) -> None:
    """Refuse, before any long work, a file that could not go to the kept runs."""
    if holds_data(path):
        try:
            KeptRuns().prepare()
        except InputError as error:
            raise _not_moved(path, error) from None


def save_safely(run: CapturedRun, path: Path, known: RunSummary = ()) -> SaveResult:
    """Save `run` to `path`, losing no work. `known` is what the file holds, if the caller is sure of that."""
    check_is_run(path)
    store = KeptRuns()
    moved_to = _keep_if_needed(store, path, summarise(run.branch, run.left), known)
    try:
        whole = run.save(path)
    except InputError:
        store.remove(moved_to)  # the file is still where it was
        raise
    return SaveResult(whole, moved_to)


def _keep_if_needed(store: KeptRuns, path: Path, new: RunSummary, known: RunSummary) -> Path | None:
    if not holds_data(path):
        return None
    old = known or _read_summary(path)
    if old and holds_all(new, old):
        return None
    work = None
    if not old:
        work = path.stat().st_size  # a guess that keeps it from going with the trivial runs
    try:
        return store.put_file(path, old, work)
    except InputError as error:
        raise _not_moved(path, error) from None


def _not_moved(path: Path, cause: InputError) -> InputError:
    message = tr("This file holds another run, which could not be moved to the kept runs. Give another name.")
    return InputError(f"{path}: {message} {cause}")


def _read_summary(path: Path) -> RunSummary:
    """Empty for a run that cannot be opened here, such as one that a newer qboard saved."""
    try:
        with read_archive(path) as archive:
            timeline = read_timeline(archive)
    except InputError:
        return ()
    return summarise(timeline.branch, timeline.left)
