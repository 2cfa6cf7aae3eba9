"""The style sheet of Qt's own widgets, which is resources/window.qss in the present theme and type size."""

from string import Template

from app.style import icons, theme
from engine.resources import ROOT


def style_sheet() -> str:
    """The style sheet for a window, which its popups and dialogs inherit."""
    colours = theme.current()
    light_check = (icons.FOLDER / "check-light.svg").as_posix()
    dark_check = (icons.FOLDER / "check-dark.svg").as_posix()
    is_dark = colours is theme.DARK
    handle_radius = theme.em(0.58)
    return Template((ROOT / "window.qss").read_text(encoding="utf-8")).substitute(
        vars(colours),
        check_in_ink=light_check if is_dark else dark_check,
        check_in_paper=dark_check if is_dark else light_check,
        chevron=(icons.FOLDER / "chevron-down-grey.svg").as_posix(),
        radius=theme.RADIUS,
        tight=theme.em(0.28),
        gap=theme.em(0.5),
        wide=theme.em(1.2),
        mark=theme.em(),
        arrow=theme.em(1.5),
        slider=2 * handle_radius + 4,
        handle=2 * handle_radius - 4,
        handle_overhang=handle_radius - 2,
        handle_radius=handle_radius,
    )
