"""A GIF's colours. A fill stands for a value, so the whole scale is kept exactly, which no general quantiser does."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PySide6.QtGui import QImage

from app.board import draw
from app.style import theme

_RGB = np.uint32(0xFFFFFF)
_UNKNOWN = 255  # and so there are 255 colours


class Palette:
    """The scale, the theme's inks, and then the commonest colours of a typical frame."""

    def __init__(self, typical: QImage) -> None:
        look = theme.LIGHT
        inks = [theme.colour(name).rgb() for name in (*look.roles.values(), look.untried, look.agent, look.line)]
        found, times = np.unique_counts(_colours(typical))
        wanted = np.concatenate([draw.palette(look), inks, found[np.argsort(-times)]]).astype(np.uint32) & _RGB
        self._rgb = _channels(np.array(list(dict.fromkeys(wanted.tolist()))[:_UNKNOWN]))
        self._nearest = np.full(2**24, _UNKNOWN, np.uint8)  # by colour, filled in as they are met

    def indexed(self, picture: QImage) -> Image.Image:
        """The picture as a paletted image, each pixel taking the nearest colour."""
        colours = _colours(picture)
        new = np.unique(colours[self._nearest[colours] == _UNKNOWN])
        for part in np.array_split(new, 1 + len(new) // 1000):
            self._nearest[part] = np.abs(_channels(part)[:, None] - self._rgb).sum(axis=2).argmin(axis=1)
        frame = Image.fromarray(self._nearest[colours])
        frame.putpalette(self._rgb.astype(np.uint8).tobytes())
        return frame


def _colours(picture: QImage) -> NDArray[np.uint32]:
    return np.frombuffer(picture.constBits(), np.uint32).reshape(picture.height(), picture.width()) & _RGB


def _channels(colours: NDArray[np.uint32]) -> NDArray[np.int16]:
    return (colours[:, None] >> np.array([16, 8, 0]) & 255).astype(np.int16)
