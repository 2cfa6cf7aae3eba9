"""The bundled fonts, cut down to the characters of one web page, as CSS that holds them."""

import base64
import io
from collections.abc import Generator, Set

from fontTools import subset
from fontTools.ttLib import TTFont

from engine.resources import ROOT

# The family, weight, style and file of each face. resources/web/page.css names the families.
_TEXT = (
    ("Text", 400, "normal", "Inter-Regular.otf"),
    ("Text", 700, "normal", "Inter-Bold.otf"),
)
_SIGNS = (
    ("Signs", 400, "normal", "DejaVuSans.ttf"),
    ("Signs", 700, "normal", "DejaVuSans-Bold.ttf"),
)
_MATHS = (
    ("Maths", 600, "normal", "maths/STIXTwoText-SemiBold.ttf"),
    ("Maths", 600, "italic", "maths/STIXTwoText-SemiBoldItalic.ttf"),
)
_COPYRIGHT_AND_LICENCE = [0, 13, 14]  # entries of a font's table of names


def font_faces(characters: Set[str]) -> Generator[None, None, str]:
    """An `@font-face` rule for each face, yielding after each."""
    wanted = {ord(character) for character in characters}
    in_text_font = TTFont(ROOT / "fonts" / _TEXT[0][-1]).getBestCmap().keys()
    rules = []
    for faces, codes in ((_TEXT, wanted), (_MATHS, wanted), (_SIGNS, wanted - in_text_font)):
        for family, weight, style, file in faces:
            data = base64.b64encode(_subset(file, codes)).decode()
            rules.append(
                f'@font-face {{ font-family: "qboard {family}"; font-weight: {weight}; font-style: {style}; '
                f"src: url(data:font/woff;base64,{data}); }}"
            )
            yield
    return "\n".join(rules)


def _subset(file: str, codes: Set[int]) -> bytes:
    options = subset.Options(flavor="woff", hinting=False, layout_features=["kern", "mark", "ccmp", "calt"])
    options.name_IDs += _COPYRIGHT_AND_LICENCE
    options.drop_tables += ["FFTM", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=codes)
    content = io.BytesIO()
    with subset.load_font(ROOT / "fonts" / file, options) as font:
        subsetter.subset(font)
        subset.save_font(font, content, options)
    return content.getvalue()
