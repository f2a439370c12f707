"""Reads a workbook's visible sheets, whichever of the two formats it is in."""

from __future__ import annotations

import warnings
import zipfile

from ..sheets import Sheet
from .bounds import Budget, Refusal, unpacked


def read_workbook(data: bytes) -> list[Sheet]:
    """Returns a workbook's visible sheets. Raises ValueError, with the cause, if it cannot be read."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("it has a password, or is in Excel's old format; save it as .xlsx, with no password")
    if not data.startswith(b"PK"):
        raise Refusal("it is not a workbook; if it is CSV, end its name in .csv")
    try:
        with warnings.catch_warnings(action="ignore"):  # of charts and styles that the library does not know
            return _sheets(data)
    except (Refusal, ImportError):
        raise
    except Exception as cause:  # the libraries document no errors, and damage can raise any
        if isinstance(cause.__cause__, Refusal):
            raise cause.__cause__ from None
        raise Refusal("it is damaged, or has a password; save it again from a spreadsheet program") from cause


def _sheets(data: bytes) -> list[Sheet]:
    archive = unpacked(data)
    if "content.xml" in zipfile.ZipFile(archive).namelist():
        from . import ods

        return ods.sheets(archive, Budget())
    from . import xlsx

    return xlsx.sheets(archive, Budget())
