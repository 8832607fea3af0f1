"""The icon and the example tables that come with ggmdesk."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path


def resource(name: str) -> Path:
    """Return the installed location of a file, given its path under the project's resources folder."""
    return Path(str(files("ggmdesk_resources").joinpath(name)))


@dataclass(frozen=True)
class Example:
    """Describes a bundled table. ``group`` is the sample annotation to group it by, if it has one."""

    title: str
    description: str
    file: str
    group: str | None = None

    @property
    def path(self) -> Path:
        """This is where the table is installed."""
        return resource(f"examples/{self.file}")


EXAMPLES = {
    "sachs": Example(
        "Signalling proteins (real data)",
        "11 proteins and lipids in 7,466 human T cells, logged. Sachs et al. 2005, from the cdt package (MIT licence).",
        "sachs_proteins_log.csv",
    ),
    "simulated": Example(
        "Two groups (simulated data)",
        "24 invented genes in 90 control and 70 treated samples, drawn from known networks (MIT licence).",
        "simulated_two_groups.csv",
        group="condition",
    ),
}
