"""Renew the pictures in docs/images, from the real window, the lessons and the guides' own examples.

python run.py pictures              renews them all
python run.py pictures dqn tour     renews only those
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import cache, partial
from html import escape
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QWidget

import engine
from app.board.drawing import Paint
from app.board.pages.painter import paint_page
from app.export import formats, pages
from app.export.worksheet.documents import key_blocks, question_blocks
from app.main_window import MainWindow
from app.preferences import preferences
from app.style import theme
from engine.homework.worksheet import make_class_set
from engine.lessons.player import read_lesson
from engine.worlds import load_world
from tests.app.driver import Driver

DOCS = Path(__file__).resolve().parents[1] / "docs"
IMAGES = DOCS / "images"
WINDOW = (1280, 800)
PAGE = QSizeF(1280, 720)
MARGIN = 24
CAPTION_HEIGHT = 64
SETTLING_SECONDS = 2  # for a step's animation to end

# A picture's name, and the lesson's page that it shows, counted from 1.
LESSON_PAGES = {
    "bandits": ("bandits", 4),
    "student": ("student", 4),
    "planning": ("planning", 3),
    "blackjack": ("blackjack", 2),
    "credit": ("lecture-2", 5),
    "mouse": ("mouse-learns", 3),
    "n-step": ("n-step", 1),
    "dyna": ("dyna-maze", 1),
    "features": ("features", 4),
    "mountain-car": ("mountain-car", 9),
    "actor-critic": ("actor-critic", 5),
}


def from_qt(picture: QImage) -> Image.Image:
    picture = picture.convertToFormat(QImage.Format.Format_RGB888)
    size = (picture.width(), picture.height())
    return Image.frombytes("RGB", size, bytes(picture.constBits()), "raw", "RGB", picture.bytesPerLine())


def painted(size: QSizeF, paint: Paint, scale: int = 1) -> Image.Image:
    return from_qt(formats.image(size, paint, scale))


def grab(widget: QWidget) -> Image.Image:
    return from_qt(widget.grab().toImage())


def joined(
    parts: list[Image.Image], *, across: bool = False, gap: int = MARGIN, fill: str = theme.LIGHT.paper
) -> Image.Image:
    """The parts one under another, or side by side, in a margin."""
    along = 0 if across else 1
    size = [max(part.size[axis] for part in parts) + 2 * MARGIN for axis in (0, 1)]
    size[along] = sum(part.size[along] + gap for part in parts) - gap + 2 * MARGIN
    whole = Image.new("RGB", size, fill)
    corner = [MARGIN, MARGIN]
    for part in parts:
        whole.paste(part, tuple(corner))
        corner[along] += part.size[along] + gap
    return whole


def example(language: str, index: int = 0) -> str:
    """A block of the student's guide, so that its picture shows what the guide says."""
    guide = (DOCS / "students.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)[index]


# Lessons, worksheets and code.


@cache
def lesson_page(lesson: str, number: int):
    return read_lesson(lesson).page(number - 1)


def page_picture(lesson: str, number: int, progress: float = 1, size: QSizeF = PAGE) -> Image.Image:
    return painted(size, partial(paint_page, page=lesson_page(lesson, number), progress=progress))


def worksheet() -> Image.Image:
    sheet = make_class_set(load_world("gridworld"), {"seed": 1}, length=4).sheets[0]
    with theme.for_print():
        both = [list(question_blocks(sheet)), list(key_blocks(sheet))]
    papers = [joined([painted(*block) for block in blocks], gap=pages.GAP) for blocks in both]
    return joined(papers, across=True, fill=theme.LIGHT.window)


def listing(text: str, fill: str, marked: str = "") -> Image.Image:
    """Code or a command's output, with the `marked` part in bold on yellow."""
    markup = escape(text.rstrip())
    if marked:
        markup = markup.replace(escape(marked), f'<b style="background:#fff3b0">{escape(marked)}</b>')
    font = "font-family:'DejaVu Sans Mono',Menlo,Consolas; font-size:21px"
    with theme.for_print():
        block = pages.text_block(f'<pre style="{font}">{markup}</pre>', shrink_wrap=True)

    def paint(painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, theme.colour(fill))
        block.paint(painter, QRectF(QPointF(MARGIN, MARGIN / 2), block.size))

    return painted(QSizeF(WINDOW[0] - 2 * MARGIN, block.size.height() + MARGIN), paint)


def check() -> Image.Image:
    code = example("python")
    Path("mine.py").write_text(code, encoding="utf-8")
    command = [sys.executable, "-c", "from app.cli import main; main()", "check", "cliff", "mine.py"]
    report = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout
    verdict, _, *findings = report.strip().split("\n\n")
    shown = "\n\n".join([f"$ qboard check cliff mine.py\n{verdict}", "  …", *findings])
    function = listing(code[code.index("def ") :], theme.LIGHT.window)
    return joined([function, listing(shown, theme.LIGHT.paper, marked=findings[-1].splitlines()[-1].strip())])


def notebook() -> Image.Image:
    code = example("python", 2)
    names: dict[str, engine.Run] = {}
    exec(code, names)
    names["run"].picture().save("run.png")
    output = Image.open("run.png").convert("RGB")
    output.thumbnail((WINDOW[0] - 2 * MARGIN, 620), Image.Resampling.LANCZOS)
    return joined([listing(code, theme.LIGHT.window), output])


# The window.


@contextmanager
def window(source: str = "gridworld") -> Iterator[Driver]:
    """A new user's window, in English."""
    os.environ["QBOARD_HOME"] = tempfile.mkdtemp(dir=Path.cwd())
    preferences().setValue("language", "en")
    driver = Driver(MainWindow())
    driver.window.show()
    driver.window.resize(*WINDOW)
    driver.window.activateWindow()
    driver.open(source)
    try:
        yield driver
        assert not driver.crashes, driver.crashes
    finally:
        driver.window.close()


def settled(driver: Driver, widget: QWidget | None = None) -> Image.Image:
    """The window, once nothing in it moves or is being worked out."""
    for _ in range(2):
        driver.pause(SETTLING_SECONDS / 2)
        driver.settle()
    driver.close_message()
    driver.pause(0.2)
    return grab(widget or driver.window)


@cache
def steps() -> list[Image.Image]:
    """Three steps in a row, a few episodes into the gridworld."""
    pictures = []
    with window() as driver:
        driver.jump(30)
        for _ in range(3):
            driver.step()
            pictures.append(settled(driver))
    return pictures


def gallery() -> Image.Image:
    with window() as driver:
        driver.do("gallery")
        settled(driver)
        return settled(driver)


@cache
def compare() -> Image.Image:
    with window("cliff") as driver:
        driver.go_to("compare")
        driver.wait_for_comparison()
        return settled(driver)


@cache
def before_and_after() -> Image.Image:
    with window("cat-and-mouse") as driver:
        driver.do("mouse_train")
        driver.until(lambda: driver.snapshot.episodes >= 100_000)
        return settled(driver)


@cache
def dqn() -> Image.Image:
    with window("cart-pole") as driver:
        driver.do("jump")
        driver.step()
        return settled(driver)


def taxi() -> Image.Image:
    with window("gym:Taxi") as driver:
        driver.jump(20_000)
        driver.step()
        return settled(driver, driver.board)


def lesson_editor() -> Image.Image:
    with window("lesson:lecture-1") as driver:
        driver.go_to_page(2)
        driver.do("edit_lesson")
        return settled(driver)


def editor() -> Image.Image:
    Path("maze.txt").write_text(example("text"), encoding="utf-8")
    with window("maze.txt") as driver:
        driver.do("edit_world")
        driver.wait_for_editor()
        return settled(driver)


def worked_solution() -> Image.Image:
    with window() as driver:
        driver.do("homework")
        homework = driver.homework_window
        homework.resize(WINDOW[0], 520)
        homework.question.steps.setPlainText(example("csv"))
        for rate in ("alpha", "gamma"):
            driver.set_rate(f"homework_{rate}", 0.5)
        driver.until(lambda: homework.answer is not None and not homework.busy)
        return settled(driver, homework)


# The README's tour.


def captioned(picture: Image.Image, caption: str) -> Image.Image:
    def paint(painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, theme.colour(theme.LIGHT.accent))
        painter.setPen(theme.colour(theme.LIGHT.paper))
        painter.setFont(theme.font(32, bold=True))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, caption)

    if picture.height > WINDOW[1]:
        picture = ImageOps.contain(picture, WINDOW, Image.Resampling.LANCZOS)
    frame = Image.new("RGB", (WINDOW[0], WINDOW[1] + CAPTION_HEIGHT), theme.LIGHT.paper)
    frame.paste(painted(QSizeF(WINDOW[0], CAPTION_HEIGHT), paint))
    frame.paste(picture, ((WINDOW[0] - picture.width) // 2, CAPTION_HEIGHT))
    return frame


def tour() -> None:
    size = QSizeF(*WINDOW)
    drive = [page_picture("mountain-car", 9, progress / 30, size) for progress in range(1, 31)]
    scenes = [
        ("Every update, in its own numbers", steps(), 1.5),
        ("Compare a hundred seeds as a slider moves", [compare()], 3),
        ("Train a mouse in one click", [before_and_after()], 3),
        ("Features: one step moves every value", [page_picture("features", 4, size=size)], 3.5),
        ("Mountain Car, with tile coding", drive, 0.12),
        ("DQN, with its network on show", [dqn()], 3.5),
        ("It draws itself in a notebook", [notebook()], 3),
        ("It finds the bug in a student's code", [check()], 5),
    ]
    frames = []
    milliseconds = []
    for caption, pictures, seconds in scenes:
        frames += sharing_a_palette([captioned(picture, caption) for picture in pictures])
        milliseconds += [round(1000 * seconds)] * len(pictures)
    frames[0].save(IMAGES / "tour.gif", save_all=True, append_images=frames[1:], duration=milliseconds, loop=0)


# Writing them.


def paletted(picture: Image.Image) -> Image.Image:
    return picture.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)


def sharing_a_palette(frames: list[Image.Image]) -> Iterator[Image.Image]:
    """Frames in the last one's colours, so that a GIF stores only what has moved. Pillow's own mapping dulls white."""
    palette = paletted(frames[-1]).getpalette()
    known = np.reshape(palette, (-1, 3))
    for frame in frames:
        colours, places = np.unique(np.array(frame.convert("RGBX")).view(np.uint32)[..., 0], return_inverse=True)
        channels = colours.view(np.uint8).reshape(-1, 1, 4)[..., :3]
        nearest = np.square(channels - known).sum(axis=2).argmin(axis=1).astype(np.uint8)
        indexed = Image.fromarray(nearest[places])
        indexed.putpalette(palette)
        yield indexed


def write(name: str, make: Callable[[], Image.Image]) -> None:
    framed = ImageOps.expand(make(), 1, theme.LIGHT.line)
    paletted(framed).save(IMAGES / f"{name}.png", optimize=True)


PICTURES = {name: partial(page_picture, *page) for name, page in LESSON_PAGES.items()} | {
    "window": lambda: steps()[0],
    "gallery": gallery,
    "compare": compare,
    "before-and-after": before_and_after,
    "dqn": dqn,
    "taxi": taxi,
    "lesson-editor": lesson_editor,
    "editor": editor,
    "worked-solution": worked_solution,
    "worksheet": worksheet,
    "check": check,
    "notebook": notebook,
}
WRITERS = {name: partial(write, name, make) for name, make in PICTURES.items()} | {"tour": tour}


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in WRITERS]:
        sys.exit(f"There is no picture called {unknown[0]}. They are: {', '.join(WRITERS)}.")
    os.environ.update(QT_QPA_PLATFORM="offscreen", QBOARD_WARM="0", PYTHONUTF8="1")
    application = QApplication([])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ["QBOARD_HOME"] = folder
        for name in names or WRITERS:
            WRITERS[name]()
            print(name, flush=True)
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1:])
