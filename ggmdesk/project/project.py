"""What a project holds."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ggmdesk import defaults
from ggmdesk.analysis import Analysis, Results
from ggmdesk.problems import Notice, Refusal
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.outcomes import StudyResults


class StudyState(NamedTuple):
    """A study's design as it stands, its last results, and the τ at which they are judged."""

    design: Design | None = None
    results: StudyResults | None = None
    threshold: float = defaults.INFORMATIVE


@dataclass(frozen=True, eq=False)
class Project:
    """An analysis, and the studies that were run beside it."""

    analysis: Analysis | None = None
    set_aside: Analysis | None = None  # the user's own, while a simulated one is in its place
    study: StudyState | None = None
    enough: StudyState | None = None  # the last answer to "Are my samples enough?"
    path: Path | None = None  # where it was opened from
    notices: tuple[Notice, ...] = ()  # about parts of the file that this ggmdesk does not know

    @property
    def inputs(self) -> list[Path]:
        """The files that exports must never replace."""
        analyses = filter(None, (self.analysis, self.set_aside))
        return [*filter(None, [self.path]), *(path for analysis in analyses for path in analysis.inputs)]

    @property
    def own(self) -> Analysis | None:
        """The analysis of the user's table, even if they were last looking at a simulated one."""
        return self.set_aside or self.analysis

    @property
    def results(self) -> Results:
        """The networks of that analysis, as they were saved."""
        if not (self.own and self.own.results and self.own.results.fits):
            raise Refusal("This project holds no networks yet. Run it first.")
        return self.own.results
