"""Try an installed ggmdesk from another folder, with nothing on the PATH: ``python packaging/check.py PROGRAM``.

It fits the example, writes a PDF, and names genes from their ids. On Linux it also opens the example in the window, on
the current display, and checks that a second launch compiles nothing. With NUMBA_CACHE_DIR set, the kernels stay there.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from os import environ
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "resources/examples/simulated_two_groups.csv"
_PATIENCE_SECONDS = 180


def fit(program: Path, home: Path, environment: dict[str, str]) -> None:
    """Fit the example on the command line, and export a figure."""
    shutil.copy(EXAMPLE, home / "table.csv")
    for arguments in ("fit table.csv --out out --figures none", "export out/analysis.ggm networks.pdf"):
        subprocess.run([program, *arguments.split()], cwd=home, env=environment, check=True, timeout=_PATIENCE_SECONDS)
    assert len((home / "out/edges_bayes_pooled.csv").read_text().splitlines()) > 10
    assert b"/FontFile2" in (home / "networks.pdf").read_bytes()


def name_genes(program: Path, home: Path, environment: dict[str, str]) -> None:
    """Ids become symbols, and a Gene Ontology set is found, only if the tables of genes came along."""
    rows = [",".join(line.split(",")[:10]) for line in EXAMPLE.read_text("utf-8").splitlines()[1:]]
    headings = "sample,condition,6122,6194,4736,3921,11224,25873,23521,7311"  # Entrez ids: RPL3, and others like it
    (home / "ids.csv").write_text("\n".join([headings, *rows]), "utf-8")
    arguments = ["fit", "ids.csv", "--gene-set", "ribosome", "--method", "tests", "--out", "named", "--figures", "none"]
    subprocess.run([program, *arguments], cwd=home, env=environment, check=True, timeout=_PATIENCE_SECONDS)
    assert "RPL3" in (home / "named/edges_tests_pooled.csv").read_text()


def open_example(program: Path, home: Path, environment: dict[str, str]) -> None:
    """The window has done its work once it has autosaved the last step of the analysis."""

    def is_done() -> bool:
        for path in home.glob(".local/share/ggmdesk/autosave/*.ggm"):
            with zipfile.ZipFile(path) as project:
                results = json.loads(project.read("project.json"))["analysis"]["results"]
                return bool(results and results["differences"])
        return False

    with subprocess.Popen([program, "--example", "simulated"], cwd=home, env=environment) as window:
        try:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not is_done():
                assert window.poll() is None, "The window closed by itself."
                assert time.monotonic() < deadline, "The window did not fit the example."
                time.sleep(0.5)
        finally:
            window.terminate()
    assert window.returncode == 0
    assert not (home / ".local/share/ggmdesk/ggmdesk.log").exists()
    shutil.rmtree(home / ".local/share/ggmdesk")


def main() -> None:
    """Try the program in an empty home folder."""
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        home, kept = Path(folder), ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "LOCALAPPDATA", "TEMP", "USERPROFILE")
        environment = {name: environ[name] for name in kept if name in environ} | {"PATH": "", "HOME": folder}
        if shared_cache := environ.get("NUMBA_CACHE_DIR"):
            environment["NUMBA_CACHE_DIR"] = shared_cache
        if sys.platform == "linux":
            open_example(program, home, environment)
        fit(program, home, environment)
        name_genes(program, home, environment)
        if sys.platform == "linux":

            def kernels() -> dict[Path, int]:
                return {path: path.stat().st_mtime_ns for path in Path(shared_cache or home).rglob("*.nbc")}

            compiled = kernels()
            (home / "elsewhere").mkdir()
            open_example(program, home, environment)
            fit(program, home / "elsewhere", environment)
            assert compiled, "The first launch kept no kernels."
            assert kernels() == compiled, "The second launch compiled kernels again."
    print(f"{program} works.")


if __name__ == "__main__":
    main()
