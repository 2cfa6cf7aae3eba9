"""Every marked text has its translation in every language, and the catalogues are read rightly."""

import runpy
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from babel.messages import Message

from engine import i18n
from engine.worlds import built_in_worlds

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
