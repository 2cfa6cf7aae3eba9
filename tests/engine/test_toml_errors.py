"""A file's faults of syntax and of shape are told in plain words."""

import random

import pytest
import tomli

from engine import i18n
from engine.core.reading import read_toml
from engine.core.schemas import validated
from engine.errors import InputError
from engine.lessons.file import LessonFile
from engine.worlds import built_in_worlds


def refusal(text):
    with pytest.raises(InputError) as caught:
        read_toml(text)
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("gamma = .9", "column 9. Write 0.9, not .9."),
        ("gamma = .9  # the discount", "Write 0.9, not .9."),
        ("gamma = 1.", "Write 1, not 1.."),
        ("gamma = 90%", "Write 0.9, not 90%."),
        ("gamma = 0.9;", "Write 0.9, not 0.9;."),
        ("gamma = 0,95", "0.95, not 0,95."),
        ("r = −1", "Write -1, not −1."),
        ("r = -.5", "Write -0.5, not -.5."),
        ("n = 010", "Write 10, not 010."),
        ("n = 1,000", "Write 1000 or 1.000, not 1,000."),
        ("n = 10 000", "Write 10000, not 10 000."),
        ("p = 1/3", 'Write "1/3", not 1/3.'),
        ("G = { terminal = True }", "Write true, not True."),
        ("G = { reward = −1, terminal = true }", "Write -1, not −1."),
        ("G = { reward = 0,5 }", "0.5, not 0,5."),
        ("G = { p = 1/3 }", 'Write "1/3", not 1/3.'),
        ("title = My maze", 'Write "My maze", not My maze.'),
        ("title = 4x3 world", 'Write "4x3 world", not 4x3 world.'),
        ("map = S . # G", 'Write "S . # G"'),
        ("actions = [north, south]", 'Write "north", not north.'),
        ("max_steps = None", "Leave the key out"),
        ("at = (1, 2)", "[ ], not in ( )"),
        ("gamma =", "A value is needed"),
        ("gamma: 0.9", "Write = after the key"),
        ("gamma\u00a0= 0.9", "special blank"),
        ("// a comment", "a # comment"),
        ("first = 2", "given twice"),
        ("[cells", "no closing bracket"),
        ('title = "x', "no closing quote"),
        ("title = 'x", "no closing quote"),
        ('map = """\nS G', "no closing quote"),
        ('title = "x”', "straight quotes"),
        ('world = "C:\\maps"', "backslash"),
        ("G = { a = 1 b = 2 }", "A comma"),
        ("G = { a = 1", "closing brace"),
        ("G = { a = 1, }", "no comma at its end"),
        ("wind = [0 1]", "A comma"),
    ],
)
def test_the_line_and_what_to_write(line, said):
    told = refusal(f"first = 1\n{line}\nlast = 1\n")
    assert "line 2," in told
    assert said in told


def test_no_damage_to_a_file_gets_english_in_italian():
    i18n.set_language("it")
    rng = random.Random(0)
    texts = [path.read_text(encoding="utf-8") for path in built_in_worlds().values()]
    for _ in range(2000):
        text = rng.choice(texts)
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice("\"'[]{}=,.\n\\ −x\0") + text[at + rng.choice([0, 1, len(text)]) :]
        try:
            tomli.loads(text)
        except tomli.TOMLDecodeError:
            assert refusal(text).startswith("Questo non è TOML valido alla riga")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"step": [{"caption": "x"}] * 501}, "step: There are 501 items; the limit is 500."),
        ({"step": []}, "step: This needs at least 1 item."),
        ({"table": [["a", "b", "c"]]}, "table, item 1: There are 3 items; the limit is 2."),
        ({"world": True}, "world: This must be text in quotes, not 'true'."),
    ],
)
def test_a_fault_of_shape(keys, said):
    with pytest.raises(InputError) as caught:
        validated(LessonFile, {"title": "x", "world": "cliff", "step": [{"caption": "x"}]} | keys)
    assert str(caught.value) == said
