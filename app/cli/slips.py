"""The usual slips in typing a command, each refused with what to write in its place."""

import difflib
import os
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile

import click

from engine.core.given_numbers import typed_number
from engine.core.suffixes import LESSON_PREFIX
from engine.errors import InputError, hint
from engine.resources import built_in_lessons

_DASHES = "-–—−"  # a word processor turns two hyphens into one of the others
_OTHER_NAMES = {  # what other programs, or qboard's other commands, call an option
    "algorithm": "method",
    "discount": "gamma",
    "eps": "epsilon",
    "exploration": "epsilon",
    "lang": "language",
    "learning-rate": "alpha",
    "lr": "alpha",
    "method": "algorithm",
    "out": "save",
    "output": "save",
    "runs": "seeds",
}


def unknown_command(word: str, commands: Collection[str]) -> str:
    """The message for a first word that is not a command."""
    from engine.worlds import built_in_worlds  # imported here, since it would slow `qboard --help`

    advice = hint(word.lower(), commands)
    is_built_in = word.lower() in built_in_worlds() or word.lower().startswith(LESSON_PREFIX)
    if word.lower() == "help":
        advice = "Write --help, by itself or after a command."
    elif is_built_in or os.path.isfile(word):  # noqa: PTH113, since Path raises for a long name
        advice = f"To see it in the window, write: open {_quoted(word)}"
    elif word.lower() in built_in_lessons():
        advice = f"To see that lesson in the window, write: open {LESSON_PREFIX}{word}"
    return f"No such command '{word}'. {advice}"


def refuse_slips(context: click.Context, arguments: list[str]) -> None:
    """Refuse what click would take in silence, or would refuse without saying what to do."""
    options = {
        flag: option
        for option in context.command.get_params(context)
        if isinstance(option, click.Option)
        for flag in (*option.opts, *option.secondary_opts)
    }
    try:
        values, extra, given = context.command.make_parser(context).parse_args(list(arguments))
    except click.NoSuchOption as error:
        # Of `-episodes`, click names only the first letter.
        typed = next((word for word in arguments if word.startswith(error.option_name)), error.option_name)
        raise click.UsageError(_unknown_option(typed.partition("=")[0], options), context) from None
    if options["--help"] in given:
        return
    _refuse_repeated_options(context, given)
    for argument in context.command.params:
        if argument.nargs == -1:  # which takes every word, and so leaves click none to refuse
            words = values.get(str(argument.name))
            if isinstance(words, tuple):
                extra += [word for word in words if _cannot_be_a_file(word)]
    if extra:
        raise click.UsageError(_left_over(extra, arguments, options), context)


def _unknown_option(typed: str, flags: Collection[str]) -> str:
    name = _bare(typed)
    names = [_bare(flag) for flag in flags if flag.startswith("--")]
    meant = [known for known in (name, _OTHER_NAMES.get(name)) if known in names]
    meant += difflib.get_close_matches(name, names, n=1, cutoff=0.7)
    meant += [known for known in names if len(name) > 2 and known.startswith(name)]
    if meant:
        return f"No such option '{typed}'. Did you mean '--{meant[0]}'?"
    return f"No such option '{typed}'."


def _refuse_repeated_options(context: click.Context, given: Sequence[click.Parameter]) -> None:
    """Click would keep the last value of an option that takes one, and drop the others in silence."""
    for option, times in Counter(given).items():
        if times == 1 or not isinstance(option, click.Option) or option.multiple:
            continue
        if option.is_flag and not option.secondary_opts:  # twice is the same as once
            continue
        names = " or ".join([*option.opts, *option.secondary_opts])
        advice = "Give it once."
        if context.info_name == "compare" and str(option.name).startswith("setting_"):
            advice = f"To compare its values, write --vary {option.opts[0].removeprefix('--')}=A,B."
        raise InputError(f"{names} is given {times} times. {advice}")


def _cannot_be_a_file(word: str) -> bool:
    is_value = typed_number(word) is not None or word.startswith(tuple(_DASHES)) or "=" in word
    return is_value and not word.lower().startswith("gym:") and not os.path.exists(word)  # noqa: PTH110, likewise


def _left_over(extra: Sequence[str], arguments: Sequence[str], options: dict[str, click.Option]) -> str:
    """The message for words that no argument or option takes."""
    problem = f"'{' '.join(extra)}' is left over."
    name, _, value = extra[0].partition("=")
    if (flag := f"--{_bare(name)}") in options:
        return f"{problem} An option begins with two hyphens: {flag} {value or ' '.join(extra[1:2])}".rstrip()
    for place, flag in enumerate(arguments):
        if flag not in options:
            continue
        option = options[flag]
        if option.is_flag and arguments[place + 1 : place + 2] == extra[:1]:
            return f"{problem} Write {' or '.join([*option.opts, *option.secondary_opts])} with no value."
        rest = list(takewhile(extra.__contains__, arguments[place + 2 :]))
        if rest and not option.is_flag:
            words = [arguments[place + 1], *rest]
            if option.name == "algorithms":
                return f"{problem} {one_option_each(words)}"
            return f'{problem} If it is part of {flag}, put quotes round the whole: {flag} "{" ".join(words)}"'
    return f"{problem} A value needs its option before it, and a name with blanks needs quotes round it."


def one_option_each(algorithms: Sequence[str]) -> str:
    """How `compare` takes several algorithms."""
    written = " ".join(f"--algorithm {name.strip(', ')}" for name in algorithms if name.strip(", "))
    return f"Give each algorithm an option of its own: {written}"


def _bare(flag: str) -> str:
    return flag.lstrip(_DASHES).lower().replace("_", "-")


def _quoted(word: str) -> str:
    return f'"{word}"' if " " in word else word
