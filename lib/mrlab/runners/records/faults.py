"""Turns an exception in a user's function into that function's traceback and the record that caused it."""

import reprlib
import traceback
from pathlib import Path

from mrlab.errors import MrlabError, TaskError

PACKAGE = Path(__file__).parents[2]
MACHINERY = tuple(str(PACKAGE / name) for name in ("runners", "dataset", "userjobs"))
REPORTED = (MrlabError, TaskError)  # these have their message already

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 300
_brief.maxtuple = _brief.maxlist = _brief.maxdict = _brief.maxset = 12
brief = _brief.repr


def blame(error: BaseException, culprit: str, contract: str = "") -> Exception:
    """`culprit` says what ran on what, as in `the mapper failed on (None, 'a line')`.

    `contract` says what the function should do, for an error that arose in none of the user's own lines.
    """
    if isinstance(error, REPORTED):
        return error
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not _is_machinery(frame.filename)]
    return TaskError(f"{culprit}\n{''.join(report.format())}{'' if report.stack else contract}".rstrip())


def _is_machinery(file: str) -> bool:
    return file.startswith(MACHINERY) or Path(file).parts[-2:] == ("mrjob", "job.py")
