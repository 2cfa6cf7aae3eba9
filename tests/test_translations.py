"""Every marked text has its translation in every language, and the catalogues are read rightly."""

import errno
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from babel.messages import Message

from engine import i18n
from engine.errors import system_cause
from engine.formula.symbols import entry_sign
from engine.worlds import built_in_worlds, load_world

PROJECT = Path(__file__).parent.parent
tool = SimpleNamespace(**runpy.run_path(str(PROJECT / ".ci" / "translations.py")))


@pytest.mark.parametrize("code", i18n.languages()[1:])
def test_a_catalogue_is_complete_and_has_nothing_left_over(code):
    path = tool.TRANSLATIONS / f"{code}.po"
    catalogue = tool.read(path)
    left_over = tool.update(catalogue, tool.extract())
    assert [message.id for message in left_over] == []
    assert tool.faults(catalogue) == []
    assert tool.po_bytes(catalogue).splitlines() == path.read_bytes().splitlines(), "run `python run.py translations`"


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        (Message("Open {name}", "Apri {name}"), None),
        (Message("Open {name}", ""), "missing"),
        (Message("Open {name}", "Apri {name}", flags=["fuzzy"]), "fuzzy"),
        (Message("Open {name}", "Apri {nome}"), "other fields"),
        (Message("Open {name}", "Apri {name"), "unmatched brace"),
        (Message(("{count} step", "{count} steps"), ("un passo", "{count} passi")), None),
        (Message(("{count} step", "{count} steps"), ("un passo", "")), "missing"),
        (Message(("{count} step", "{count} steps"), ("un passo", "{n} passi")), "other fields"),
    ],
)
def test_faults_in_a_translation(message, fault):
    assert tool.fault(message) == fault


def test_what_is_extracted():
    source = b'tr("a" if x else "b"); tr(row["key"]); i18n.N_("c"); trn("d", "ds", n); trc("verb", "e"); other("f")'
    found = {(message.context, message.id) for message in tool.marked_messages(source)}
    assert found == {(None, "a"), (None, "b"), (None, "c"), (None, ("d", "ds")), ("verb", "e")}
    with pytest.raises(ValueError, match="f-string"):
        list(tool.marked_messages(b'tr(f"{x}")'))


def test_the_empty_text_is_not_the_header_of_the_catalogue():
    i18n.set_language("it")
    assert (i18n.tr(""), i18n.tr("yes"), i18n.tr("not in the catalogue")) == ("", "sì", "not in the catalogue")


def test_every_built_in_world_speaks_every_language():
    for name, path in built_in_worlds().items():
        world = tomllib.loads(path.read_text(encoding="utf-8"))
        assert set(world["title"]) == set(world["description"]) == set(i18n.languages()), name


def test_plurals():
    forms = ("{count} column", "{count} columns")
    assert [i18n.trn(*forms, n) for n in (0, 1, 1200)] == ["0 columns", "1 column", "1,200 columns"]
    i18n.set_language("it")
    assert [i18n.trn(*forms, n) for n in (0, 1, 1200)] == ["0 colonne", "1 colonna", "1.200 colonne"]


@pytest.mark.parametrize(
    ("asked", "used"), [("it-CH", "it"), ("it_IT", "it"), ("xx", "en"), ("", "en"), ("../it", "en")]
)
def test_a_language_without_a_catalogue_falls_back(asked, used):
    i18n.set_language(asked)
    assert i18n.language() == used


def test_labels_change_what_is_shown_and_not_the_names():
    world = load_world("max-bias")
    state = world.find_state("b")
    action = world.find_action(state, "bet3")
    assert entry_sign(world, state, action) == "Q(b,bet3)"
    i18n.set_language("it")
    assert (entry_sign(world, state, action), world.action_name(state, action)) == ("Q(b,p3)", "bet3")
    assert (world.state_label(2), world.state_name(2)) == ("fine", "end")


def test_the_states_of_cat_and_mouse_are_shown_in_italian():
    world = load_world("cat-8x8")
    i18n.set_language("it")
    assert (world.state_label(0), world.state_name(0)) == ("topo A1 gatto B1 formaggio B1", "mouse A1 cat B1 cheese B1")


def test_the_systems_refusals_are_translated():
    error = OSError(errno.ENOSPC, "No space left on device")
    assert system_cause(error) == error.strerror
    i18n.set_language("it")
    assert system_cause(error) == "spazio esaurito sul disco"
    assert system_cause(OSError(errno.EIO, "Input/output error")) == "Input/output error"


def test_adding_a_language_touches_no_code(tmp_path):
    shutil.copytree(PROJECT / "engine" / "i18n", tmp_path / "engine" / "i18n")
    shutil.copy(PROJECT / "engine" / "resources.py", tmp_path / "engine")
    (tmp_path / "engine" / "__init__.py").touch()
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "texts.py").write_text(
        'tr("Wall"); trc("verb", "Step"); trn("{count} step", "{count} steps", n)'
    )
    (tmp_path / "resources" / "translations").mkdir(parents=True)
    (tmp_path / ".ci").mkdir()
    shutil.copy(PROJECT / ".ci" / "translations.py", tmp_path / ".ci")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"}
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )

    assert "pl.po: 3 texts, 3 to do" in python(".ci/translations.py", "pl").stdout
    path = tmp_path / "resources" / "translations" / "pl.po"
    catalogue = tool.read(path)
    catalogue["Wall"].string = "Ściana"
    catalogue.get("Step", "verb").string = "Idź"
    catalogue["{count} step"].string = ("{count} krok", "{count} kroki", "{count} kroków")
    path.write_bytes(tool.po_bytes(catalogue))
    assert python(".ci/translations.py").returncode == 0

    program = """
from engine.i18n import *
set_language("pl-PL")
print(*languages(), language_name("pl"), tr("Wall"), trc("verb", "Step"), number(-0.5), list_separator(), sep="|")
print(*(trn("{count} step", "{count} steps", n) for n in (1, 2, 12345)), sep="|")
"""
    assert python("-c", program).stdout.splitlines() == [
        "en|pl|Polski|Ściana|Idź|−0,5|;",
        "1 krok|2 kroki|12\u00a0345 kroków",
    ]
