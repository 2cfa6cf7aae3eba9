"""A drawing as an image, or as the bytes of a PNG, SVG or PDF file."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Self

import numpy as np
from PySide6.QtCore import QBuffer, QByteArray, QDataStream, QIODevice, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from shiboken6 import Shiboken

from app.board import formula_layout
from app.board.drawing import Paint
from app.style import theme

DOTS_PER_INCH = 96
MAX_SIDE = 3000  # of an image that has been enlarged
_NOT_IN_XML = bytes(set(range(32)) - set(b"\t\n\r"))  # Qt would let a name's control characters through


def image(size: QSizeF, paint: Paint, scale: int | None = None) -> QImage:
    """A drawing as an image with `scale` dots to a pixel. The default is up to three, which is enough for print."""
    scale = scale or max(1, min(3, int(MAX_SIDE / max(size.width(), size.height()))))
    picture = QImage(size.toSize() * float(scale), QImage.Format.Format_RGB32)
    np.frombuffer(picture.bits(), np.uint8).fill(0)  # the first touch of so much memory is slow, and Qt holds the GIL
    picture.setDevicePixelRatio(scale)
    with _painter_on(picture) as painter:
        _draw(painter, QSizeF(size.toSize()), paint)
    picture.setDevicePixelRatio(1)
    dots_per_metre = round(DOTS_PER_INCH * scale / 0.0254)
    picture.setDotsPerMeterX(dots_per_metre)
    picture.setDotsPerMeterY(dots_per_metre)
    return picture


def png(size: QSizeF, paint: Paint, scale: int | None = None) -> bytes:
    """A drawing as a PNG file, with `scale` dots to a pixel."""
    buffer = _buffer()
    image(size, paint, scale).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg(size: QSizeF, paint: Paint) -> bytes:
    """A drawing as an SVG file.

    The buffer is a stream's, and so made by Qt. One made by Python would need the GIL when the generator disconnects
    from it, under a lock of Qt's that the window's thread may be waiting for with the GIL in hand.
    """
    written = QByteArray()
    stream = QDataStream(written, QIODevice.OpenModeFlag.WriteOnly)
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(stream.device())
    generator.setResolution(DOTS_PER_INCH)
    generator.setSize(size.toSize())
    generator.setViewBox(QRectF(QPointF(), size))
    generator.setTitle("qboard")
    with _painter_on(generator) as painter:
        _draw(painter, size, paint)
    family = f'font-family="{theme.font(1).family()}'.encode()  # Arial has nearly the same widths
    content = bytes(written.data()).translate(None, _NOT_IN_XML)
    content = content.replace(family, family + b", Arial, sans-serif")
    maths = f'font-family="{formula_layout.family()}'.encode()
    return content.replace(maths, maths + b", Times New Roman, serif")


class PdfFile:
    """A PDF file that is painted a page at a time, in a `with` block. All its pages have one size."""

    def __init__(self, size: QSizeF, title: str = "") -> None:
        self._size = size
        self._pages = 0
        self._buffer = _buffer()
        self._writer = QPdfWriter(self._buffer)
        self._writer.setCreator("qboard")
        self._writer.setTitle(title)
        self._writer.setResolution(DOTS_PER_INCH)
        self._writer.setPageSize(QPageSize(size / DOTS_PER_INCH, QPageSize.Unit.Inch))
        self._writer.setPageMargins(QMarginsF())
        self._painting = ExitStack()

    def __enter__(self) -> Self:
        self._painter = self._painting.enter_context(_painter_on(self._writer))
        self._painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        return self

    def __exit__(self, *_: object) -> None:
        self._painting.close()

    def add_page(self, paint: Paint) -> None:
        """Paint the next page."""
        if self._pages:
            self._writer.newPage()
        self._pages += 1
        _draw(self._painter, self._size, paint)

    def content(self) -> bytes:
        """The file, once the block has ended."""
        return bytes(self._buffer.data().data())


def pdf(size: QSizeF, *pages: Paint) -> bytes:
    """A PDF file with a page of this size for each drawing."""
    with PdfFile(size) as file:
        for paint in pages:
            file.add_page(paint)
    return file.content()


BY_SUFFIX: dict[str, Callable[[QSizeF, Paint], bytes]] = {".pdf": pdf, ".svg": svg, ".png": png}


@contextmanager
def _painter_on(device: QPaintDevice) -> Iterator[QPainter]:
    """Ending a painter compresses a whole PDF page. Deleting it does so too, but lets go of the GIL meanwhile."""
    painter = QPainter(device)
    try:
        yield painter
    finally:
        Shiboken.delete(painter)


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def _draw(painter: QPainter, size: QSizeF, paint: Paint) -> None:
    page = QRectF(QPointF(), size)
    with theme.for_print():
        painter.save()
        painter.fillRect(page, theme.colour(theme.current().paper))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter, page)
        painter.restore()
