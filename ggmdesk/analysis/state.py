"""The whole state of one analysis. It never changes, so undo keeps a list of them and a project stores one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ggmdesk.analysis.outputs import Outputs
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.analysis.results import Results
from ggmdesk.analysis.view import View
from ggmdesk.analysis.viewport import WHOLE_VIEWPORT, Viewport


@dataclass(frozen=True, eq=False)
class Analysis:
    """The recipe as it stands with its table, the outputs of the last run, and how those are shown."""

    loaded: Outputs  # of the recipe as it stands, up to the prepared data
    fitted: Outputs | None = None  # of the last run, whose recipe may have been another
    view: View = field(default_factory=View)
    viewport: Viewport = WHOLE_VIEWPORT

    @classmethod
    def of(cls, results: Results) -> "Analysis":
        """The state just after the run that gave these results."""
        return cls(results.outputs.only_loaded(), results.outputs, results.view)

    @property
    def recipe(self) -> Recipe:
        """The recipe as it stands."""
        return self.loaded.recipe

    @cached_property
    def results(self) -> Results | None:
        """The last run through the view."""
        return Results(self.fitted, self.view) if self.fitted else None

    @cached_property
    def is_stale(self) -> bool:
        """Whether a run would now give other results than the last."""
        return self.fitted is not None and self.fitted.plan.fingerprint != self.loaded.plan.fingerprint

    @property
    def inputs(self) -> list[Path]:
        """The user's files that it comes from."""
        sources = (self.recipe, self.view, *([self.fitted.recipe] if self.fitted else []))
        return [path for settings in sources for path in settings.paths.values()]

    def with_recipe(self, recipe: Recipe) -> "Analysis":
        """Under a changed recipe, with as much of the loading as is still valid."""
        return replace(self, loaded=Outputs(recipe).reusing(self.loaded))

    def with_run_of(self, later: "Analysis") -> "Analysis":
        """This earlier state, for undo. It keeps the later networks if it had none, or if they suit it better."""
        if later.fitted is None or later.fitted is self.fitted:
            return self
        if self.fitted is None:
            return replace(self, fitted=later.fitted, view=later.view)
        loaded = self.loaded.reusing(later.fitted.only_loaded())
        updated = Analysis(loaded, later.fitted, self.view.placed_like(later.view))
        is_better = self.is_stale or len(self.fitted.done) < len(later.fitted.done)
        return updated if is_better and not updated.is_stale else self
