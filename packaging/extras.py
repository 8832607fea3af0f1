"""The icon as a picture, and the licences of all that is bundled. It runs in the build's environment."""

import re
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distributions
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from ggmdesk.resources import resource

_NOTICES = "THIRD-PARTY-LICENCES.txt"
_LICENCES = Path(__file__).parent / "licences"
_IS_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_ABOUT = """ggmdesk comes with the following software, each under its own licence.

Qt and PySide6 are used under the GNU Lesser General Public License, version 3. They are separate files that you may
replace. Their source is at https://download.qt.io/official_releases/. That licence comes first below, with the GNU
General Public License, to which it adds.
"""


def section(title: str, *texts: str) -> str:
    """Put texts under a ruled title."""
    return "\n\n".join([f"\n\n{'=' * 100}\n{title}\n{'=' * 100}", *texts])


def of_package(package: Distribution) -> str:
    """Return the section that holds an installed package's licence files."""
    about = package.metadata
    named = about.get_all("License-Expression") or about.get_all("License") or []
    files = [file for file in package.files or () if _IS_LICENCE.search(str(file)) and ".py" not in file.suffix]
    return section(
        f"{package.name} {package.version}", *named, *(file.read_binary().decode(errors="replace") for file in files)
    )


def make(folder: Path) -> None:
    """Write the icon and the licences into the folder."""
    folder.mkdir(exist_ok=True)
    icon = QImageReader(str(resource("icon.svg")))
    icon.setScaledSize(QSize(512, 512))
    assert icon.read().save(str(folder / "ggmdesk.png")), icon.errorString()
    packages = [own for own in distributions() if own.name not in ("ggmdesk", "pip")]
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    python = next(path for place in places if (path := place / "LICENSE.txt").exists())
    # PySide6's wheels hold no licence text, and the LGPL asks for a copy of both.
    texts = [section(name, (_LICENCES / f"{name}.txt").read_text("utf-8")) for name in ("LGPL-3.0", "GPL-3.0")]
    texts += [section(f"Python {sys.version.split()[0]}", python.read_text("utf-8"))]
    texts += [section(path.stem, path.read_text("utf-8")) for path in sorted(resource("").glob("*/LICENSE-*.txt"))]
    texts += map(of_package, sorted(packages, key=lambda own: own.name.lower()))
    (folder / _NOTICES).write_text(_ABOUT + "".join(texts), "utf-8")


def add_system_libraries(application: Path) -> None:
    """Append the licences of the libraries that PyInstaller took from Debian or Ubuntu."""
    patterns = [f"*/{path.name}" for path in (application / "_internal").glob("lib*.so*") if not path.is_symlink()]
    owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True).stdout
    names = sorted({line.partition(":")[0] for line in owners.splitlines() if not line.startswith("diversion")})
    paths = {name: Path("/usr/share/doc", name, "copyright") for name in names}
    paths |= {path.name: path for path in sorted(Path("/usr/share/common-licenses").iterdir()) if not path.is_symlink()}
    with (application / _NOTICES).open("a", encoding="utf-8") as notices:
        notices.writelines(
            section(name, path.read_text("utf-8", "replace")) for name, path in paths.items() if path.exists()
        )


if __name__ == "__main__":
    (add_system_libraries if sys.argv[1] == "--system-libraries" else make)(Path(sys.argv[-1]))
