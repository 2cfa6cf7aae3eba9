"""Pictures for a notebook, by IPython's protocol for rich output."""

import html
from base64 import b64encode
from collections.abc import Container
from os import PathLike

from engine.core.atomic import check_output, write_atomically
from engine.core.drawing_process import DrawingError, draw
from engine.core.suffixes import suffix_of

Bundle = tuple[dict[str, str], dict[str, dict[str, int]]]  # content and metadata, each by MIME type
_PNG = "image/png"


class Picture:
    """Something that a notebook shows as an image. It is painted only when it is shown or saved."""

    def __init__(self, subject: object, text: str) -> None:
        self._subject = subject
        self._text = text

    def save(self, path: str | PathLike[str]) -> None:
        """Write the picture as a `.png`, `.svg` or `.pdf` file.

        Raises:
            InputError: The file has another suffix, or cannot be written.
            DrawingError: The picture cannot be drawn.
        """
        suffix = suffix_of(path, (".png", ".svg", ".pdf"))
        check_output(path)
        write_atomically(path, draw(self._subject, suffix).content)

    def __repr__(self) -> str:
        return self._text

    def _repr_mimebundle_(self, include: Container[str] | None = None, exclude: Container[str] | None = None) -> Bundle:
        """The image and the text; or, if it cannot be drawn, the text with the reason."""
        if (include and _PNG not in include) or (exclude and _PNG in exclude):
            return {"text/plain": self._text}, {}
        try:
            drawn = draw(self._subject)
        except DrawingError as error:
            text = f"{self._text}\nThere is no picture. {error}"
            # For a dict or a list, IPython replaces the plain text with its own.
            return {"text/plain": text, "text/html": f"<pre>{html.escape(text)}</pre>"}, {}
        # With no height, an image that is too wide for the page shrinks in proportion.
        return {"text/plain": self._text, _PNG: b64encode(drawn.content).decode()}, {_PNG: {"width": drawn.width}}


class Pictured:
    """A class whose objects a notebook shows as their `picture`."""

    def picture(self) -> Picture:
        """The picture of this object as it stands."""
        raise NotImplementedError

    def _repr_mimebundle_(self, include: Container[str] | None = None, exclude: Container[str] | None = None) -> Bundle:
        return self.picture()._repr_mimebundle_(include, exclude)
