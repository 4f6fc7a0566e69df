# PyInstaller runs this file; `python packaging/dev.py app` runs PyInstaller.
import sys
from pathlib import Path

sys.path.append(str(Path(SPECPATH).parent))

from application.recipe import build

build(Path(workpath), Path(DISTPATH))
