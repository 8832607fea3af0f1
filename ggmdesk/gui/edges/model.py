"""The pairs that any method joins in one group, held as arrays so that only visible rows cost anything."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from ggmdesk.gui.tables import strength_text
from ggmdesk.gui.widgets import tip
from ggmdesk.network.network import Network, pair_ends, pair_numbers
from ggmdesk.palette import LIGHT, Palette

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_N_NAME_COLUMNS = 2
_ABOUT_STRENGTH = (
    "Partial correlation: how the two genes move together once the rest are accounted for. Blank where the "
    "method has no edge. Sorts by size, whatever the sign."
)
_ABOUT_CORRELATION = "Plain correlation, which also counts what passes through other genes."


class EdgeModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.palette: Palette = LIGHT
        self._genes: tuple[str, ...] = ()
        self._headers: list[str] = []
        self._pairs = self._rows = self._name_ranks = np.empty(0, np.int64)
        self._ends = np.empty((0, 2), np.int64)
        self._values = np.empty((0, 1))  # each method's strength, then the correlation
        self._sort_column, self._descending = -1, True
        self._wanted, self._least_methods, self._n_methods = "", 0, 0

    @property
    def n_pairs(self) -> int:
        return len(self._pairs)

    def set_networks(self, genes: tuple[str, ...], networks: dict[str, Network], last_is_truth: bool) -> None:
        self.beginResetModel()
        self._n_methods = len(networks) - last_is_truth
        self._genes, self._headers = genes, ["Gene", "Gene", *networks, "Plain r"]
        self._name_ranks = np.argsort(np.argsort([gene.casefold() for gene in genes], kind="stable"))
        every = np.concatenate([np.empty(0, np.int64), *(network.pairs for network in networks.values())])
        self._pairs, places = np.unique(every, return_inverse=True)
        self._values = np.full((len(self._pairs), len(networks) + 1), np.nan)
        own_places = np.split(places, np.cumsum([network.n_edges for network in networks.values()]))
        for column, (network, rows) in enumerate(zip(networks.values(), own_places, strict=False)):
            self._values[rows, column] = network.strengths
            if column < self._n_methods:  # the truth's correlations are not the samples'
                self._values[rows, -1] = network.correlations
        ends = pair_ends(self._pairs, max(len(genes), 1))
        self._ends = np.take_along_axis(ends, np.argsort(self._name_ranks[ends], axis=1), axis=1)
        self._arrange()
        self.endResetModel()

    def set_filter(self, wanted: str, least_methods: int) -> None:
        self.beginResetModel()
        self._wanted, self._least_methods = wanted.strip().casefold(), least_methods
        self._arrange()
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sort_column, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self.set_filter(self._wanted, self._least_methods)

    def genes_in_row(self, row: int) -> list[int]:
        return self._ends[self._rows[row]].tolist()

    def row_of(self, genes: tuple[int, ...]) -> int | None:
        if len(genes) != 2:
            return None
        found = np.flatnonzero(self._pairs[self._rows] == pair_numbers(np.array([genes]), len(self._genes)))
        return int(found[0]) if len(found) else None

    def _arrange(self) -> None:
        strengths = np.abs(self._values[:, :-1])
        shown = (strengths[:, : self._n_methods] > 0).sum(axis=1) >= min(self._least_methods, self._n_methods)
        for word in self._wanted.split():
            shown &= np.array([word in gene.casefold() for gene in self._genes], bool)[self._ends].any(axis=1)
        rows = np.flatnonzero(shown)
        if not 0 <= self._sort_column < len(self._headers):
            key = -np.nansum(strengths[rows], axis=1)
        else:
            if self._sort_column < _N_NAME_COLUMNS:
                key = self._name_ranks[self._ends[rows, self._sort_column]]
            else:
                key = np.abs(self._values[rows, self._sort_column - _N_NAME_COLUMNS])
            key = -key if self._descending else key
        self._rows = rows[np.argsort(key)]  # NaN goes last either way

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self._headers):
            return None
        is_name = section < _N_NAME_COLUMNS
        if role == Role.DisplayRole:
            return self._headers[section]
        if role == Role.TextAlignmentRole:
            return _alignment(is_name)
        if role == Role.InitialSortOrderRole:
            return Qt.SortOrder.AscendingOrder if is_name else Qt.SortOrder.DescendingOrder
        if role == Role.ToolTipRole and not is_name:
            return tip(_ABOUT_CORRELATION if section == len(self._headers) - 1 else _ABOUT_STRENGTH)
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        pair, column = self._rows[index.row()], index.column()
        if role == Role.TextAlignmentRole:
            return _alignment(column < _N_NAME_COLUMNS)
        if column < _N_NAME_COLUMNS:
            name = self._genes[self._ends[pair, column]]
            return name if role == Role.DisplayRole else tip(name) if role == Role.ToolTipRole else None
        value = self._values[pair, column - _N_NAME_COLUMNS]
        if role == Role.DisplayRole:
            return strength_text(value)
        if role == Role.ForegroundRole:
            return QColor(self.palette.muted if column == len(self._headers) - 1 else self.palette.of_sign(value))
        return None


def _alignment(is_name: bool) -> Qt.AlignmentFlag:
    return (Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight) | Qt.AlignmentFlag.AlignVCenter
