"""PyInstaller's recipe, which `python run.py bundle` runs: one folder, shared by two programs."""

import sys
from importlib.metadata import distribution, version
from pathlib import Path

from PIL import Image
from PyInstaller.utils.hooks import collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE, ROOT, DIST = Path(SPECPATH), Path(SPECPATH).parents[1], Path(DISTPATH)
sys.path[:0] = [str(HERE), str(ROOT)]
import trim

FOR_STUDENTS = ["cmath", "fractions", "statistics"]  # which a file given to `qboard check` may import
UNSEEN = ["PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", "numba._devicearray"]  # imported by name, or from C
RUN_TYPE = "qboard.run"


def own_modules():
    """All of them, since commands and screens are imported by name."""
    paths = [path.relative_to(ROOT) for package in ("app", "engine") for path in (ROOT / package).rglob("*.py")]
    return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths]


def tomli():
    """Its modules import one another from C, through one that has another name in each release."""
    compiled = [path.name.partition(".")[0] for path in distribution("tomli").files if "__mypyc" in path.name]
    return compiled + collect_submodules("tomli")


def resources():
    """They go beside `engine`, as in a checkout, where engine/resources.py finds them."""
    paths = [path for path in (ROOT / "resources").rglob("*") if path.is_file()]
    return [(str(path), str(path.parent.relative_to(ROOT))) for path in paths]


def licences():
    """Each library's metadata, which holds its licence."""
    return copy_metadata("qboard", recursive=True) + copy_metadata("gymnasium", recursive=True)


def draw_icon():
    """PyInstaller makes Windows's and macOS's formats from a PNG. The Windows installer takes the .ico beside it."""
    reader, file = QImageReader(str(ROOT / "resources" / "icon.svg")), str(Path(workpath, "icon.png"))
    reader.setScaledSize(QSize(1024, 1024))
    if not reader.read().save(file):
        sys.exit(f"The icon could not be drawn: {reader.errorString()}")
    Image.open(file).save(Path(workpath, "icon.ico"))
    return file


found = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(HERE), str(ROOT)],
    hiddenimports=[*own_modules(), *collect_submodules("gymnasium.envs.toy_text"), *tomli(), *FOR_STUDENTS, *UNSEEN],
    datas=resources() + licences(),
    excludes=trim.MODULES,
    module_collection_mode={"engine": "pyz+py"},  # engine/native/cache.py names its cache by a hash of these sources
)
if sys.platform == "linux":
    found.exclude_system_libraries(trim.SYSTEM_LIBRARIES)
files = [entry for entry in found.binaries + found.datas if trim.is_kept(entry[0])]

code, icon = PYZ([entry for entry in found.pure if trim.is_kept(entry[0])]), draw_icon()
shared = {"exclude_binaries": True, "upx": False, "icon": None if sys.platform == "linux" else icon}
programs = [
    EXE(code, found.scripts, name=name, console=name == "qboard", **shared) for name in ("qboard-gui", "qboard")
]
folder = COLLECT(*programs, files, name="qboard", upx=False)
result = DIST / "qboard"

if sys.platform == "linux":
    trim.strip_symbols(result / "_internal")
    (result / "qboard-gui").unlink()  # here the two are the same file, which goes by its name
    (result / "qboard-gui").hardlink_to(result / "qboard")
elif sys.platform == "win32":
    (result / "install.cmd").write_text('@"%~dp0qboard.exe" --install\n@pause\n')
elif sys.platform == "darwin":
    result = DIST / "qboard.app"
    document = {"CFBundleTypeName": "qboard run", "CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner"}
    declaration = {"UTTypeIdentifier": RUN_TYPE, "UTTypeDescription": "qboard run", "UTTypeConformsTo": ["public.data"]}
    plist = {
        "CFBundleExecutable": "qboard-gui",
        "LSBackgroundOnly": False,  # which PyInstaller would set, on seeing a program with a console
        "LSMinimumSystemVersion": "14.0",  # Qt's
        "NSHighResolutionCapable": True,
        "CFBundleLocalizations": list(trim.languages()),
        "CFBundleDocumentTypes": [document | {"LSItemContentTypes": [RUN_TYPE]}],
        "UTExportedTypeDeclarations": [
            declaration | {"UTTypeTagSpecification": {"public.filename-extension": ["qboard"]}}
        ],
    }
    BUNDLE(
        folder, name=result.name, icon=icon, bundle_identifier="qboard.app", version=version("qboard"), info_plist=plist
    )

sizes = {path.lstat().st_ino: path.lstat().st_size for path in result.rglob("*") if not path.is_dir()}
print(f"Built {result}: {sum(sizes.values()) / 1e6:.0f} MB")
