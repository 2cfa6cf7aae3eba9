"""What the bundle leaves out. PyInstaller takes whatever a library might import, and every Qt plug-in."""

import re
import shutil
import subprocess
from pathlib import Path

from babel.core import get_global

from engine.i18n import languages

MODULES = [
    # The tools for development, which may share the environment, and what the libraries would use if it were there.
    "_pytest",
    "hypothesis",
    "mypy",
    "pytest",
    "pip",
    "setuptools",
    "pkg_resources",
    "distutils",
    "IPython",
    "jax",
    "matplotlib",
    "pygame",
    "scipy",
    "torch",
    "yaml",
    # qboard has no network, database, prompt or second toolkit. Without OpenSSL, hashlib uses Python's own code.
    "ssl",
    "_ssl",
    "_hashlib",
    "sqlite3",
    "curses",
    "readline",
    "tkinter",
    "pydoc_data",
    "lib2to3",
    "xmlrpc",
    "numba.cuda",
    "numba.tests",
    "numba.testing",
    "numba.pycc",
    "numba.np.ufunc.tbbpool",
    "numba.np.ufunc.omppool",
    "numpy.f2py",
    "numpy.distutils",
    "pydantic.v1",
    "pydantic.mypy",
    "PIL._avif",
    "PIL._webp",
    "PIL._imagingcms",
    "PIL._imagingft",
    "PIL._imagingtk",
    "PySide6.QtNetwork",
    "PySide6.QtDBus",
    "PySide6.QtTest",
    "PySide6.QtUiTools",
    "gymnasium.envs.box2d",
    "gymnasium.envs.mujoco",
    "gymnasium.envs.phys2d",
    "gymnasium.envs.tabular",
]

# Linux's own libraries stay with the system, whose drivers and fonts they must match; app/system.py names any that
# is missing. These are the exceptions: a desktop may well lack them, or have another version.
SYSTEM_LIBRARIES = [
    "libxcb-cursor*",
    "libxcb-icccm*",
    "libxcb-image*",
    "libxcb-keysyms*",
    "libxcb-render-util*",
    "libxcb-util*",
    "libxcb-xkb*",
    "libxkbcommon*",
    "libffi*",
    "libbz2*",
    "liblzma*",
    "libexpat*",
    "libmpdec*",
]

_PLUG_INS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)|styles/|iconengines/|imageformats/(lib)?qsvg"
    r"|platformthemes/libqxdgdesktopportal|platforminputcontexts/lib(compose|ibus)|printsupport/"
    r"|wayland-decoration-client/|wayland-shell-integration/libxdg"
)
_UNUSED = re.compile(
    r"(^|/)(lib)?Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs|WlShell|Test)|opengl32sw"
    r"|gymnasium/.*\.(png|ttf|xml)$|numba/.*\.(h|c|cpp|pyi)$|dist-info/(sboms/|RECORD|direct_url)"
    r"|^pygments\.lexers\.(?!_mapping|python|special)"
)


def locale_chain(code: str) -> list[str]:
    """A locale, and those from which Babel fills in its data: es_MX, es_419, es, root."""
    if code == "root":
        return [code]
    parent = get_global("parent_exceptions").get(code) or code.rpartition("_")[0] or "root"
    return [code, *locale_chain(parent)]


def is_kept(name: str) -> bool:
    """Whether a module is needed, by its name; or a library or data file, by its place in the bundle."""
    name = name.replace("\\", "/")
    if name.startswith("PySide6/") and "/plugins/" in name:
        return bool(_PLUG_INS.match(name.partition("/plugins/")[2]))
    if name.startswith("PySide6/") and "/translations/" in name:
        return Path(name).stem in {f"qtbase_{code}" for code in languages()}
    if name.startswith("babel/locale-data/") and name.endswith(".dat"):
        return any(Path(name).stem in locale_chain(code) for code in languages())
    return not _UNUSED.search(name)


def strip_symbols(folder: Path) -> None:
    """On Linux, and only where it pays: `strip` damages the libraries that numpy's and Pillow's wheels carry."""
    patterns = ("libpython*", "llvmlite/**/*.so", "numba/**/*.so", "**/lib-dynload/*.so")
    files = [path for pattern in patterns for path in folder.glob(pattern) if not path.is_symlink()]
    if shutil.which("strip"):
        subprocess.run(["strip", "--strip-unneeded", *files], check=True)
