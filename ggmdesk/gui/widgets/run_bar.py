"""Progress, with Run or Cancel, and Export."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QProgressBar, QPushButton, QWidget

from ggmdesk.gui.widgets.basic import button, column, label, row, show_text
from ggmdesk.jobs import Progress


class RunBar(QWidget):
    """Offers Run and Export, or a progress bar and Cancel during a run."""

    def __init__(self, run: Callable[[], None], cancel: Callable[[], None], export_menu: QMenu) -> None:
        super().__init__()
        self.status = label(role="muted", wrap=True)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.run_button = button("Run", run, "primary", "Ctrl+R")
        self.run_button.setShortcut("Ctrl+R")
        self.cancel_button = button("Cancel", cancel)
        self.export_button = QPushButton("Export")
        self.export_button.setMenu(export_menu)
        buttons = row(self.run_button, self.cancel_button, self.export_button)
        column(self.status, self.bar, buttons, parent=self, margin=6)

    def show_state(self, is_running: bool, can_run: bool, can_export: bool, idle_status: str) -> None:
        """Update the buttons. ``idle_status`` is shown only while nothing runs."""
        self.run_button.setVisible(not is_running)
        self.run_button.setEnabled(can_run)
        self.cancel_button.setVisible(is_running)
        self.bar.setVisible(is_running)
        self.export_button.setEnabled(can_export)
        if not is_running:
            show_text(self.status, idle_status)

    def show_progress(self, progress: Progress) -> None:
        """Move the bar, and put the progress in words above it."""
        self.bar.setValue(round(1000 * progress.fraction))
        show_text(self.status, str(progress))
