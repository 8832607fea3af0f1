"""A study's folder: its design, and a line for each fit as soon as that is finished."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ggmdesk.disk import make_folder, write_atomically
from ggmdesk.problems import Refusal, explain, listed
from ggmdesk.simulation.design import Design, Trial
from ggmdesk.simulation.outcomes import Outcome, StudyResults, derived_columns

DESIGN_FILE, REPLICATES_FILE = "design.json", "replicates.csv"
_HEADER = [*Trial._fields, *Outcome._fields, *derived_columns(np.empty((0, 4)))]


def stored_design(folder: Path) -> Design:
    """Read the design of the study in a folder, and refuse a folder that has none."""
    return Design.from_file(folder / DESIGN_FILE, "a folder that a study was run in")


def read_study(folder: Path) -> StudyResults:
    """Read the fits that a folder holds so far, without locking it. Damaged lines are skipped."""
    return StudyResults(stored_design(folder), _read_outcomes(folder / REPLICATES_FILE))


def replicates_text(results: StudyResults) -> str:
    """Return the content of replicates.csv, with the same line ends on every system."""
    return results.replicates.to_csv(index=False, lineterminator="\n")


def design_text(design: Design) -> str:
    """Return the content of design.json."""
    return design.model_dump_json(indent=2) + "\n"


class Journal:
    """Records a study's fits on disk as they finish, so that it can be resumed. Get one from `open_journal`.

    If the folder holds an earlier run, ``design`` is the union of both designs and ``outcomes`` starts with its fits.
    """

    def __init__(self, folder: Path, design: Design) -> None:
        self._path = folder / REPLICATES_FILE
        self.design, self.outcomes = design, {}
        if (folder / DESIGN_FILE).exists():
            earlier = stored_design(folder)
            if differences := design.differences_from(earlier):
                raise Refusal(
                    f"{folder} holds a different study (other {listed(differences)}). Choose another folder. "
                    "Only replicates and methods can be added to a study."
                )
            self.design, self.outcomes = design.joined_with(earlier), _read_outcomes(self._path)
        write_atomically(folder / DESIGN_FILE, design_text(self.design))
        self.tidy()

    def add(self, trial: Trial, outcome: Outcome) -> None:
        """Keep an outcome, and append its line to the file at once."""
        self.outcomes[trial] = outcome
        derived = [float(column[0]) for column in derived_columns(np.array([outcome[:4]])).values()]
        try:
            with self._path.open("a", encoding="utf-8", newline="") as file:
                cells = [*trial, *outcome, *(value if value == value else "" for value in derived)]
                csv.writer(file, lineterminator="\n").writerow(cells)
        except OSError as error:
            raise Refusal(explain(error)) from None

    def tidy(self) -> None:
        """Rewrite the lines in order, without any that a crash cut short."""
        write_atomically(self._path, replicates_text(StudyResults(self.design, self.outcomes)))


@contextmanager
def open_journal(folder: Path, design: Design) -> Iterator[Journal]:
    """Make and lock the folder, and yield its journal. A second study in the same folder is refused."""
    make_folder(folder)
    try:
        # The system frees this lock however its process dies. The wait is for a run that has just been cancelled.
        lock = FileLock(folder / ".lock", timeout=2).acquire()
    except Timeout:
        raise Refusal(f"A study is already running in {folder}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise Refusal(explain(error)) from None
    with lock:
        yield Journal(folder, design)


def _read_outcomes(path: Path) -> dict[Trial, Outcome]:
    if not path.exists():
        return {}
    # What follows the last line end was being written when the run died.
    *lines, _ = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    if lines[:1] != [",".join(_HEADER)]:
        raise Refusal(f"{path} has been changed and cannot be resumed. Move it away, or choose another folder.")
    outcomes = {}
    for line in lines[1:]:
        try:
            method, family, parameter, n, replicate, tp, fp, fn, tn, penalty, converged, *_ = line.split(",")
            outcome = Outcome(int(tp), int(fp), int(fn), int(tn), float(penalty), converged.lower() == "true")
            if method.isidentifier():
                outcomes[Trial(method, family, float(parameter), int(n), int(replicate))] = outcome
        except ValueError:
            continue  # a damaged line is fitted again
    return outcomes
