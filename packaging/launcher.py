"""Where the packaged application starts."""

import multiprocessing
import os
import sys
from pathlib import Path

from platformdirs import user_cache_path

from ggmdesk.cli import main

# PyInstaller gives matplotlib a new folder at each start, in which it would list the fonts anew.
os.environ["MPLCONFIGDIR"] = str(user_cache_path("ggmdesk", appauthor=False) / "matplotlib")
if sys.stderr is None:  # as in a Windows program without a console
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
multiprocessing.freeze_support()
main()
