"""The names of desk files, which come from models and from projects that nobody has vouched for."""

import re
import sys
import unicodedata

from workbench.core.errors import InputError
from workbench.core.i18n import tr

# A file in one of these can make another program run a command. "git~1" is the short name of ".git" on Windows.
_GUARDED = re.compile(r"\.(git|hg|svn|bzr|jj|ssh|gnupg)|(git|hg|svn|bzr|jj|ssh|gnupg)~\d+")
_ROOTED = re.compile(r"/|~/|[A-Za-z]:")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$|^(con|prn|aux|nul|conin\$|conout\$|com\d|lpt\d) *(\.|$)', re.IGNORECASE)
_LONGEST_NAME, _LONGEST_PART = 1024, 255


def safe_name(name: str) -> str:
    """The name with "/" between its parts. It cannot lead out of a folder, other than through a link."""
    path = name.replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not parts or path.endswith("/") or len(path) > _LONGEST_NAME or _UNPRINTABLE.search(path):
        raise _unusable(name)
    if _ROOTED.match(path) or _ROOTED.match("/".join(parts)) or ".." in parts:
        raise InputError(tr("“{name}” leads out of the desk's folder.", name=name))
    for part in parts:
        plain = _as_compared(part)
        if _GUARDED.fullmatch(plain.partition(":")[0]):
            raise InputError(tr("A file of the desk cannot be in “{folder}”.", folder=part))
        if not plain or len(part.encode()) > _LONGEST_PART:
            raise _unusable(name)
        if sys.platform == "win32" and _NOT_ON_WINDOWS.search(part):
            raise _unusable(name)
    return "/".join(parts)


def _as_compared(part: str) -> str:
    """Without what some file systems ignore: case, invisible characters, and dots and spaces at the end."""
    return "".join(each for each in part if unicodedata.category(each) != "Cf").casefold().rstrip(". ")


def _unusable(name: str) -> InputError:
    return InputError(tr("“{name}” is not a usable file name.", name=_UNPRINTABLE.sub("\ufffd", name[:100])))
