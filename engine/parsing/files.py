"""A table's file as text. Workbooks and NumPy arrays become text too, so there is one reader and they can be edited."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from engine.core.reading import ZIP_SIGNATURE, decode, read_bytes
from engine.core.suffixes import PICKLE_SUFFIXES, has_suffix
from engine.errors import InputError
from engine.i18n import N_, count, listing, tr
from engine.parsing.cells import no_rows

MAX_UNPACKED_BYTES = 64 * 2**20
MAX_CELLS = 4_000_000  # in a worksheet or an array

_NUMPY_SIGNATURE = b"\x93NUMPY"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"
_RICH_TEXT_SIGNATURE = b"{\\rtf"
_PICKLE_SIGNATURES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,9})["'][^<>]*(?<!/)>""")
_PICKLE = N_(
    "This file holds pickled Python objects, which are never opened, since that can run code. "
    "Save an array of numbers with np.save or np.savetxt, a dict with json.dump, or a DataFrame with to_csv."
)
_NOT_A_WORKBOOK = N_("This file cannot be read as a table. Save it as CSV, .xlsx, .npy or JSON.")


def table_text(path: Path, largest: int, is_wanted: Callable[[str], bool]) -> str:
    """The text of a table's file. Of a workbook with several sheets, it is the one sheet that `is_wanted`."""
    content = read_bytes(path, largest)
    if content.startswith(_PICKLE_SIGNATURES) or has_suffix(path, *PICKLE_SUFFIXES):
        raise InputError(tr(_PICKLE))
    if content.startswith(_NUMPY_SIGNATURE):
        return _array_text(path, content)
    if content.startswith(ZIP_SIGNATURE):
        return _only_sheet(_sheet_texts(content), is_wanted)
    if content.startswith(_OLD_EXCEL_SIGNATURE):
        raise InputError(tr(_NOT_A_WORKBOOK))
    if content.startswith(_RICH_TEXT_SIGNATURE):
        raise InputError(tr("This is rich text. Save it as plain text: in TextEdit, choose Format ▸ Make Plain Text."))
    return decode(content)


def _array_text(path: Path, content: bytes) -> str:
    """An array as JSON, with a line for each row."""
    if b"'|O'" in content.partition(b"\n")[0]:
        raise InputError(tr(_PICKLE))
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)  # mapped, so a false shape allocates nothing
    except Exception:  # a damaged header raises whatever Python's own parser does
        raise InputError(tr(_NOT_A_WORKBOOK)) from None
    if array.ndim == 0 or array.size == 0:
        raise no_rows()
    _check_cells(array.size)
    rows = array.tolist()
    if array.dtype.names:
        rows = [dict(zip(array.dtype.names, row, strict=False)) for row in rows]
    return "[" + ",\n ".join(json.dumps(row, ensure_ascii=False, default=str) for row in rows) + "]\n"


def _only_sheet(texts: dict[str, str], is_wanted: Callable[[str], bool]) -> str:
    if len(texts) <= 1:
        return next(iter(texts.values()), "")
    wanted = [text for text in texts.values() if is_wanted(text)]
    if len(wanted) != 1:
        message = N_("It is not clear which sheet holds the table: {sheets}. Save that sheet in a file of its own.")
        raise InputError(tr(message, sheets=listing(texts)))
    return wanted[0]


def _sheet_texts(content: bytes) -> dict[str, str]:
    """Each visible sheet that is not empty, as CSV whose lines are numbered as the sheet's rows."""
    texts = {}
    try:
        _check_archive(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in workbook.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                continue
            rows = _sheet_rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(rows)
            if rows:
                texts[sheet.name] = text.getvalue()
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise InputError(tr(_NOT_A_WORKBOOK)) from None
    return texts


def _sheet_rows(sheet: CalamineSheet) -> list[list[str]]:
    """A cell that is merged over several rows is repeated in each of them."""
    rows = [list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    merged = sheet.merged_cell_ranges
    _check_cells(sum(min(last[0], len(rows)) - first[0] for first, last in merged))
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _cell_text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).replace("\n", " ")


def _check_archive(content: bytes) -> None:
    """Refuse an archive that is no workbook, or that would fill the memory when opened."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(tr(_NOT_A_WORKBOOK))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            message = N_("Unpacked, the workbook is larger than the limit of {size} MB. Save the table as CSV.")
            raise InputError(tr(message, size=count(MAX_UNPACKED_BYTES >> 20)))
        for member in archive.infolist():
            _check_cells(_area(archive.read(member)))


def _area(sheet_xml: bytes) -> int:
    """The cells from A1 to the last row and column in use. The reader allocates them all, however few are filled."""
    addresses = _FILLED_CELL.findall(sheet_xml)
    height = max((int(row) for _, row in addresses), default=0)
    last_column = max({column.upper() for column, _ in addresses}, key=lambda name: (len(name), name), default=b"")
    width = 0
    for letter in last_column[:8]:
        width = 26 * width + letter - ord("A") + 1
    return height * width


def _check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(tr("The table has more than the limit of {most} cells.", most=count(MAX_CELLS)))
