"""Where the user's settings and data live. `WORKBENCH_HOME` moves all of it into one folder."""

import os
from dataclasses import dataclass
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
        if home := os.environ.get("WORKBENCH_HOME"):
            return cls.under(Path(home).expanduser().resolve())
        import platformdirs

        usual = platformdirs.PlatformDirs(_APPLICATION, appauthor=False)
        return cls(usual.user_config_path, usual.user_data_path, usual.user_cache_path, _APPLICATION)

    @classmethod
    def under(cls, home: Path) -> "Folders":
        # Homes share the one system keyring, so each files its entries under its own name.
        return cls(home, home, home / "cache", f"{_APPLICATION}:{home}")
