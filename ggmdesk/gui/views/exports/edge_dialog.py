"""Which edges to export, and for which program."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.viewport import Viewport
from ggmdesk.export.contents import key_stems
from ggmdesk.export.files import csv_text
from ggmdesk.export.folder import Entry
from ggmdesk.export.graphs import Graph, graph_bytes
from ggmdesk.figures.network_plots import shown_parts
from ggmdesk.gui.views.exports.saver import Saver
from ggmdesk.gui.widgets.basic import STRETCH, button, column, label, row
from ggmdesk.problems import counted

_FORMATS = {
    "csv": "CSV, for Cytoscape, Gephi or a spreadsheet",
    "cx2": "CX2, for Cytoscape and NDEx, with positions",
    "gexf": "GEXF, for Gephi, with positions",
    "graphml": "GraphML, for most programs",
    "sif": "SIF, names and signs only",
}


class EdgeDialog(QDialog):
    """Exports edges. ``table_filter`` gives the pairs that pass the edge table's filter, or None for all."""

    def __init__(
        self,
        saver: Saver,
        results: Results,
        viewport: Viewport,
        table_filter: Callable[[NetworkKey], np.ndarray | None],
    ) -> None:
        super().__init__(saver.window)
        self.setWindowTitle("Export edges")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._saver, self._results, self._focus, self._table_filter = saver, results, viewport.focus, table_filter
        self.networks, self.edges, self.format = QComboBox(), QComboBox(), QComboBox()
        self._keys = list(results.networks)
        self.networks.addItems([key.title for key in self._keys])
        if len(self._keys) > 1:
            self.networks.addItem("All, in one CSV table")
        self.networks.setCurrentIndex(self._keys.index(viewport.active) if viewport.active in self._keys else 0)
        self.edges.addItem("Those that pass the filters now set", "shown")
        self.edges.addItem("All", "all")
        if genes := [results.data.genes[gene] for gene in viewport.focus.genes]:
            self.edges.addItem(f"Those of {genes[0]}" if len(genes) == 1 else f"Only {' – '.join(genes)}", "selected")
        for suffix, text in _FORMATS.items():
            self.format.addItem(text, suffix)
        form = QFormLayout()
        for title, box in (("&Network", self.networks), ("&Edges", self.edges), ("&Format", self.format)):
            form.addRow(title, box)
            box.currentIndexChanged.connect(self._refresh)
        self.outcome, self.save_button = label(role="muted"), button("Save…", self._save, "primary")
        self.save_button.setDefault(True)
        buttons = row(STRETCH, button("Cancel", self.reject), self.save_button)
        column(form, self.outcome, buttons, parent=self, margin=12, gap=10)
        self._refresh()

    def _chosen(self) -> tuple[Results, dict[NetworkKey, np.ndarray | None]]:
        results, scope, index = self._results, self.edges.currentData(), self.networks.currentIndex()
        keys = self._keys[index : index + 1] or self._keys
        if scope == "all":
            return replace(results, view=results.view.unfiltered()), dict.fromkeys(keys)
        chosen: dict[NetworkKey, np.ndarray | None] = {}
        for key in keys:
            network = results.shown(key)
            if scope == "selected":
                chosen[key] = network.pairs[
                    np.isin(network.edge_index, self._focus.genes).sum(axis=1) == len(self._focus.genes)
                ]
                continue
            is_kept, passing = shown_parts(network, self._focus)[1], self._table_filter(key)
            is_kept &= True if passing is None else np.isin(network.pairs, passing)
            chosen[key] = None if is_kept.all() else network.pairs[is_kept]
        return results, chosen

    def _refresh(self) -> None:
        results, chosen = self._chosen()
        self.format.setEnabled(len(chosen) == 1)
        if len(chosen) > 1:
            self.format.setCurrentIndex(0)
        count = sum(results.shown(key).n_edges if pairs is None else len(pairs) for key, pairs in chosen.items())
        total = sum(results.network(*key).n_edges for key in chosen)
        has_genes = len(chosen) == 1 and self.format.currentData() == "csv"
        text = f"{count:,} of {counted(total, 'edge')}" if count < total else counted(total, "edge")
        self.outcome.setText(f"{text}, and a table of the genes beside them." if has_genes else f"{text}.")

    def _save(self) -> None:
        (results, chosen), suffix = self._chosen(), self.format.currentData()
        [(key, pairs), *others] = chosen.items()

        def make(suffix: str) -> bytes | str:
            if suffix == "csv":
                return csv_text(pd.concat([results.edges(*part) for part in chosen.items()], ignore_index=True))
            return graph_bytes(Graph.of(results, key, pairs), suffix)

        genes = Entry("_genes.csv", lambda: csv_text(Graph.of(results, key, pairs).node_table()))
        stem = "edges" if others else f"edges_{key_stems(results)[key]}"
        if self._saver.save(stem, [suffix], make, genes if suffix == "csv" and not others else None):
            self.accept()
