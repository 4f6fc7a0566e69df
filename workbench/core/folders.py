"""Where the user's settings and data live. `WORKBENCH_HOME` moves all of it into one folder."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

_APPLICATION = "prompt-workbench"


@dataclass(frozen=True, slots=True)
class Folders:
    config: Path
    data: Path
    cache: Path
    keyring_service: str

    @classmethod
    def for_user(cls) -> "Folders":
        return _folders(os.environ.get("WORKBENCH_HOME"))

    @classmethod
    def under(cls, home: Path) -> "Folders":
        # Homes share the one system keyring, so each files its entries under its own name.
        return cls(home, home, home / "cache", f"{_APPLICATION}:{home}")


@lru_cache(maxsize=1)  # each request asks
def _folders(home: str | None) -> Folders:
    if home:
        return Folders.under(Path(home).expanduser().resolve())
    import platformdirs

    usual = platformdirs.PlatformDirs(_APPLICATION, appauthor=False)
    return Folders(usual.user_config_path, usual.user_data_path, usual.user_cache_path, _APPLICATION)
