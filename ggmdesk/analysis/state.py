"""The whole state of one analysis. It never changes, so undo keeps a list of them and a project stores one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ggmdesk.analysis.outputs import Outputs
from ggmdesk.analysis.plan import TaskName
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
    def of(cls, results: Results) -> Analysis:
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

    def with_recipe(self, recipe: Recipe) -> Analysis:
        """Under a changed recipe, with as much of the loading as is still valid."""
        return replace(self, loaded=Outputs(recipe).reusing(self.loaded)).without_ignored()

    def with_file_unread(self, recipe_field: str) -> Analysis:
        """With nothing loaded that came from one of the recipe's files, so that it is read as it is now."""
        others = {name: output for name, output in self.loaded.done.items() if name != TaskName("open", recipe_field)}
        return replace(self, loaded=Outputs(self.recipe).reusing(Outputs(self.recipe, others)))

    def without_ignored(self) -> Analysis:
        """Without the last run, if that holds values of a column which the recipe now ignores."""
        ignored = {heading.casefold() for heading, role in self.recipe.roles.items() if role == "ignored"}
        if not (ignored and self.fitted and (data := self.fitted.data)):
            return self
        # A relabelled gene has its old name among its annotations.
        genes = *data.genes, *data.gene_annotations, *data.gene_annotations.get("id", ())
        columns = *self.fitted.recipe.sample_annotations, *data.used_annotations
        used = {name.casefold() for name in (*genes, *data.used_samples, *columns)}
        already = {heading.casefold() for heading, role in self.fitted.recipe.roles.items() if role == "ignored"}
        return Analysis(self.loaded, view=self.view.placed_like(View())) if (ignored - already) & used else self

    def with_run_of(self, later: Analysis) -> Analysis:
        """This earlier state, for undo. It keeps the later networks if it had none, or if they suit it better."""
        if later.fitted is None or later.fitted is self.fitted:
            return self
        if self.fitted is None:
            return replace(self, fitted=later.fitted, view=later.view).without_ignored()
        loaded = self.loaded.reusing(later.fitted.only_loaded())
        updated = Analysis(loaded, later.fitted, self.view.placed_like(later.view))
        is_better = self.is_stale or len(self.fitted.done) < len(later.fitted.done)
        return updated if is_better and not updated.is_stale else self
