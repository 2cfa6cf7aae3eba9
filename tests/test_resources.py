"""The data in `resources` is found wherever qboard is, and is no Python package."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parent.parent


def output_of(program, working_folder, qboard_folder):
    environment = os.environ | {"PYTHONPATH": str(qboard_folder)}
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, cwd=working_folder, env=environment, text=True, timeout=120).strip()


def test_resources_holds_no_code():
    assert list((PROJECT / "resources").rglob("*.py")) == []


def test_a_users_own_resources_module_is_left_alone(tmp_path):
    (tmp_path / "resources.py").write_text("MINE = 7")
    program = "import engine, resources; engine.Run('cliff'); print(resources.MINE)"
    assert output_of(program, tmp_path, PROJECT) == "7"


def test_a_wheel_carries_the_data_inside_the_engine(tmp_path):
    (wheel,) = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"app", "engine"}
    program = (
        "from engine import i18n, resources, worlds; i18n.set_language('it'); "
        "print(worlds.load_world('maze').title, i18n.tr('Wall'), resources.ROOT)"
    )
    assert output_of(program, tmp_path, site) == f"Labirinto Muro {site / 'engine' / 'data'}"
