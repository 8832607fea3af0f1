"""Build the self-contained application into dist/: ``python packaging/build.py``, with Python 3.14."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"


def run(*command: object) -> None:
    """Run a command in the build folder, out of reach of the checkout's modules."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    # A Python may have its own OpenSSL, of which the system's older one must not take the place in the application.
    own_libraries = [str(Path(sys.base_prefix, "lib")), environment.get("LD_LIBRARY_PATH")]
    environment["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, own_libraries))
    subprocess.run(list(map(str, command)), check=True, cwd=BUILD, env=environment)


def main() -> None:
    """Install ggmdesk afresh, freeze it, and pack it in this system's way."""
    # An environment of its own keeps whatever else is installed out of the application.
    venv.create(BUILD / "venv", clear=True, with_pip=True, symlinks=sys.platform != "win32")
    python = BUILD / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    run(python, "-m", "pip", "install", "--quiet", str(ROOT), "pyinstaller>=6.22,<7")
    run(python, HERE / "extras.py", BUILD / "made")
    run(python, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", f"--distpath={DIST}", HERE / "ggmdesk.spec")

    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    name, folder = f"ggmdesk-{version}-{platform.system()}-{platform.machine()}".lower(), DIST / "ggmdesk"
    for path in (ROOT / "LICENSE", BUILD / "made/THIRD-PARTY-LICENCES.txt"):
        shutil.copy(path, folder)
    if sys.platform == "linux":
        run(python, HERE / "extras.py", "--system-libraries", folder)
        for path in (*(HERE / "linux").iterdir(), BUILD / "made/ggmdesk.png"):
            shutil.copy(path, folder)
        shutil.make_archive(str(DIST / name), "gztar", DIST, "ggmdesk")
    elif sys.platform == "darwin":
        run("hdiutil", "create", "-ov", "-volname", "ggmdesk", "-srcfolder", DIST / "ggmdesk.app", DIST / f"{name}.dmg")
    else:
        run("iscc", f"/DVersion={version}", f"/F{name}", HERE / "windows.iss")
    print(f"Built {next(DIST.glob(f'{name}.*'))}")


if __name__ == "__main__":
    main()
