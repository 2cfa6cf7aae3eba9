"""Every text that goes through `tr` or `N_` has its Italian, with the same fields."""

import ast
import string
import tomllib
from pathlib import Path

from engine.i18n import catalogue
from engine.worlds import built_in_worlds
from resources import ROOT

PROJECT = Path(__file__).parent.parent


def marked_texts():
    sources = [path for package in ("app", "engine") for path in (PROJECT / package).rglob("*.py")]
    calls = [node for path in sources for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
    firsts = [call.args[0] for call in calls if getattr(call.func, "id", "") in ("tr", "N_") and call.args]
    assert not any(isinstance(first, ast.JoinedStr) for first in firsts), "an f-string cannot be looked up"
    branches = [
        part for first in firsts for part in ((first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,))
    ]
    return {part.value for part in branches if isinstance(part, ast.Constant)}


def fields(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def test_nothing_is_missing_and_nothing_is_left_over():
    texts = marked_texts()
    assert sorted(texts - catalogue("it").keys()) == []
    assert sorted(catalogue("it").keys() - texts) == []


def test_a_translation_has_the_fields_of_its_english():
    assert [english for english, italian in catalogue("it").items() if fields(english) != fields(italian)] == []


def test_no_text_is_translated_twice():
    files = (ROOT / "translations" / "it").glob("*.toml")
    keys = [key for file in files for key in tomllib.loads(file.read_text(encoding="utf-8"))]
    assert sorted(key for key in set(keys) if keys.count(key) > 1) == []


def test_every_built_in_world_speaks_both_languages():
    for name, path in built_in_worlds().items():
        world = tomllib.loads(path.read_text(encoding="utf-8"))
        assert set(world["title"]) == set(world["description"]) == {"en", "it"}, name
