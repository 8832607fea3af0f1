"""The samples at a glance. A click on one leaves it out."""

from functools import partial

import pandas as pd
from PySide6.QtWidgets import QMenu, QPushButton

from ggmdesk.figures.figure import Figure
from ggmdesk.figures.sample_plots import sample_figure
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import STRETCH, Picker, card, column, label, row, short_label
from ggmdesk.gui.widgets.plots.figure_view import TargetView
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.palette import Palette

_MAX_ANNOTATIONS_IN_TOOLTIP = 8


class SamplesPage(LinkedView):
    """Plots an overview of the prepared samples, and lets the user leave some out or bring them back."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self._colour_by: str | None = None  # None follows the grouping
        self.colour_by = Picker("Colour by", self._set_colouring)
        self.left_out, self.menu = QPushButton(), QMenu(self)
        self.left_out.setMenu(self.menu)
        self.views, self._titles = (
            [TargetView(self._describe) for _ in range(3)],
            [short_label("heading") for _ in range(3)],
        )
        self.legend, cards = Legend(), []
        for title, view in zip(self._titles, self.views, strict=True):
            view.picked.connect(self._leave_out)
            content = column(title, view, gap=2)
            content.setStretch(1, 1)
            cards.append(card(content, margin=6))
        plots = row(cards[0], column(*cards[1:], gap=4), gap=4)
        plots.setStretch(0, 1)
        plots.setStretch(1, 1)
        tools = row(self.colour_by, label("Click a sample to leave it out.", "muted"), STRETCH, self.left_out, gap=12)
        column(tools, plots, self.legend, parent=self, gap=4).setStretch(1, 1)

    def figure(self, palette: Palette) -> Figure | None:
        """Describe the plots as they are now coloured, or return None until the data are prepared."""
        data, table = self.session.data, self.session.table
        return sample_figure(data.overview, self._annotation(), palette) if data and table else None

    def refresh(self) -> None:
        session, left_out = self.session, self.session.recipe.leave_out
        columns = {name: name for name in (session.table.samples if session.table else ())}
        annotation = self._annotation()
        self.colour_by.offer({"": "Nothing", **columns}, "" if annotation is None else annotation.name, bool(columns))
        self.left_out.setText(f"Left out ({len(left_out):,})")
        self.left_out.setVisible(bool(left_out))
        if self.is_up_to_date(session.data, self._colour_by, left_out):
            return
        self.menu.clear()
        self.menu.addAction("Bring all back", partial(session.set, "leave_out", ()))
        for name in left_out[:40]:
            self.menu.addAction(f"Bring back {name.replace('&', '&&')}", partial(self._bring_back, name))
        if figure := self.figure(self.theme.palette):
            for title, view, [plot] in zip(self._titles, self.views, figure.rows, strict=True):
                title.setText(plot.title)
                view.show_plot(plot, self.theme.palette)
            self.legend.show_entries(figure.legend)
        for view in self.views:
            view.setVisible(figure is not None or session.is_loading)

    def _annotation(self) -> pd.Series | None:
        table, name = self.session.table, self.session.recipe.group if self._colour_by is None else self._colour_by
        return table.samples[name] if table and name in table.samples else None

    def _describe(self, sample: str) -> str:
        table = self.session.table
        known = (
            table.samples.loc[sample][:_MAX_ANNOTATIONS_IN_TOOLTIP].items()
            if table and sample in table.samples.index
            else ()
        )
        return "\n".join([sample, *(f"{name}: {value[:80]}" for name, value in known if value)])

    def _set_colouring(self, name: str) -> None:
        self._colour_by = name
        self.refresh()

    def _leave_out(self, sample: str) -> None:
        # While the table is being prepared again, the points are about to move.
        if self.session.data and not (self.session.is_running or self.session.recipe.simulation):
            self.session.edit(leave_out=(*self.session.recipe.leave_out, sample))

    def _bring_back(self, sample: str) -> None:
        self.session.edit(leave_out=[name for name in self.session.recipe.leave_out if name != sample])
