"""The binary files that people take for text or tables, told by their first bytes."""

from contextlib import suppress
from pathlib import Path

from ..errors import ClassicError

_SAVE = "Save it as .xlsx or as CSV."
_KINDS = {
    b"\xd0\xcf\x11\xe0": "an Office file of the old kind (.xls, .doc), or one with a password. "
    "Save it as .xlsx or as CSV, without a password.",
    b"PAR1\x15": f"a Parquet file. {_SAVE}",
    b"ARROW1\0": f"an Arrow or Feather file. {_SAVE}",
    b"SQLite format 3\0": f"an SQLite database. {_SAVE}",
    b"$FL2@": f"an SPSS file. {_SAVE}",
    b"<stata_dta>": f"a Stata file. {_SAVE}",
    b"\x89HDF\r\n": f"an HDF5 file. {_SAVE}",
    b"\x80\x04\x95": f"a Python pickle. {_SAVE}",
    b"\x80\x05\x95": f"a Python pickle. {_SAVE}",
    b"%PDF-": "a PDF file. Export its text first.",
    b"\xfd7zXZ\0": "packed with xz. Unpack it first.",
    b"BZh91AY&SY": "packed with bzip2. Unpack it first.",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard. Unpack it first.",
    b"7z\xbc\xaf": "a 7-Zip archive. Unpack it first.",
}
_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b\x08"
_ZIPPED_KINDS = {
    ".xlsx": "an Excel workbook, which can be read only where a table is expected.",
    ".xlsm": "an Excel workbook, which can be read only where a table is expected.",
    ".xlsb": f"a binary Excel workbook. {_SAVE}",
    ".ods": f"an OpenDocument spreadsheet. {_SAVE}",
    ".numbers": f"a Numbers spreadsheet. {_SAVE}",
    ".docx": "a Word document. Save it as plain text.",
    ".odt": "an OpenDocument text. Save it as plain text.",
}
_ANY_ZIP = "a zip file. Unpack it, or if it is an Excel workbook, end its name in .xlsx."


def refuse_binary(path: Path, *, allow_zip: bool = False) -> None:
    """Raise an error that says what a file is, if it is of a known kind that is not text.

    A pipe is left unread, and a file that cannot be opened is left for its reader to report.
    """
    start, ending = b"", path.suffix.lower()
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(16)
    kinds = dict(_KINDS)
    if not allow_zip:
        kinds[_ZIP] = _ZIPPED_KINDS.get(ending, _ANY_ZIP)
    if ending != ".gz":
        kinds[_GZIP] = "packed with gzip. Unpack it, or end its name in .gz."
    for signature, kind in kinds.items():
        if start.startswith(signature):
            raise ClassicError(f"{path} is {kind}")
