"""Setting a figure for a journal or a slide, with a preview."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QMimeData, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from ggmdesk.export.files import FIGURE_FORMATS
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.page import PRESETS, Page
from ggmdesk.figures.printing import figure_bytes, rendered
from ggmdesk.gui import preferences
from ggmdesk.gui.model.background import JobSlot, with_message
from ggmdesk.gui.views.exports.saver import Saver
from ggmdesk.gui.widgets.basic import STRETCH, button, column, hinted, label, row, show_text

_PREVIEW_PIXELS = 1400  # along the longer side
_ABOUT_FORMATS = "In PDF, SVG and EPS the text can be edited, and lines stay sharp at any size. PLOS takes TIFF or EPS."


class FigureDialog(QDialog):
    """Previews and exports a figure. ``describe`` makes it, off the GUI thread, and its result is cached."""

    def __init__(self, saver: Saver, stem: str, describe: Callable[[], Figure]) -> None:
        super().__init__(saver.window)
        self.setWindowTitle("Export a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(saver.window.window().size().boundedTo(self.screen().availableSize()) * 0.86)
        self._saver, self._stem, self._describe = saver, stem, cache(describe)
        self._previewing, self._copying = JobSlot(saver.background), JobSlot(saver.background)
        self._picture, self.page = QPixmap(), Page()
        self.preset, self.format = QComboBox(placeholderText="Your own size"), hinted(QComboBox(), _ABOUT_FORMATS)
        for name, preset in PRESETS.items():
            self.preset.addItem(preset.label, name)
        self.format.addItems([name.upper() for name in FIGURE_FORMATS])
        self.sizes = {
            "width": QDoubleSpinBox(minimum=30, maximum=1500, decimals=1, suffix=" mm"),
            "height": QDoubleSpinBox(minimum=20, maximum=1500, decimals=1, suffix=" mm"),
            "text": hinted(
                QDoubleSpinBox(minimum=4, maximum=40, decimals=1, suffix=" pt"), "The smallest text's size."
            ),
        }
        self.dpi = QSpinBox(minimum=72, maximum=1200, singleStep=50, suffix=" dpi")
        self.letters, self.captions = QCheckBox("&Letter the panels"), QCheckBox("Say how many &edges")
        self._form = QFormLayout()
        titles = ("&For", "&Width", "&Height", "&Text", "F&ormat", "&Resolution")
        for title, field in zip(titles, (self.preset, *self.sizes.values(), self.format, self.dpi), strict=True):
            self._form.addRow(title, field)
        self.preview, self.remarks = label("Drawing…", "muted"), label(role="warning", wrap=True)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.copy_button, self.save_button = (
            button("Copy", self._copy, hint="As a picture."),
            button("Save…", self._save, "primary"),
        )
        self.copy_button.setShortcut(QKeySequence.StandardKey.Copy)
        self.save_button.setDefault(True)
        self.status = label(role="muted")
        buttons = row(self.copy_button, button("Close", self.reject), self.save_button)
        side = column(self._form, self.letters, self.captions, self.remarks, STRETCH, self.status, buttons, gap=8)
        self._parts = row(self.preview, side, parent=self, margin=12, gap=14)
        self._parts.setStretch(0, 1)

        self._debounce = QTimer(self, singleShot=True, interval=200)
        self._debounce.timeout.connect(self._draw)
        self.format.setCurrentText(str(preferences.settings().value("figure format", "PDF")))
        self.preset.setCurrentIndex(max(0, self.preset.findData(preferences.settings().value("figure preset"))))
        self.captions.setChecked(True)
        self.preset.activated.connect(self._take_preset)
        self.format.activated.connect(self._show_page)
        for name, box in self.sizes.items():
            box.setKeyboardTracking(False)
            box.valueChanged.connect(lambda value, name=name: self._change(**{name: value}))
        self.dpi.valueChanged.connect(lambda value: self._change(dpi=value))
        self.letters.toggled.connect(lambda checked: self._change(letters=checked))
        self.captions.toggled.connect(lambda checked: self._change(captions=checked))
        self.finished.connect(self._stop)
        self._take_preset()

    @property
    def is_drawing(self) -> bool:
        """Whether a new preview is due or is being rendered."""
        return self._debounce.isActive() or self._previewing.is_busy

    def add_on_the_left(self, controls: QWidget) -> None:
        """Make room beside the preview."""
        self._parts.insertWidget(0, controls)

    def describe_by(self, describe: Callable[[], Figure]) -> None:
        """Go over to another figure."""
        self._describe = cache(describe)
        self._debounce.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_picture()

    def _take_preset(self) -> None:
        name = self.preset.currentData()
        preferences.settings().setValue("figure preset", name)
        if name.startswith("plos") and self.format.currentText() != "EPS":
            self.format.setCurrentText("TIFF")
        self.page = Page.preset(
            name, letters=self.page.letters or PRESETS[name].page.letters, captions=self.page.captions
        )
        with QSignalBlocker(self.letters):
            self.letters.setChecked(self.page.letters)
        self._show_page()
        self._draw()

    def _change(self, **changes: object) -> None:
        self.page = self.page.but(**changes)
        if "width" in changes:
            self.preset.setCurrentIndex(-1)
        self._debounce.start()

    def _show_page(self) -> None:
        self._form.setRowVisible(self.dpi, self.format.currentText() in ("PNG", "TIFF"))
        with QSignalBlocker(self.dpi), QSignalBlocker(self.sizes["text"]):
            self.dpi.setValue(self.page.dpi)
            if self.page.width:
                with QSignalBlocker(self.sizes["width"]):
                    self.sizes["width"].setValue(self.page.width)
            self.sizes["text"].setValue(self.page.text)

    def _draw(self) -> None:
        page, describe = self.page, self._describe

        def work(_: object) -> tuple[Figure, QImage, list[str]]:
            figure = describe()
            dpi = min(1200, max(30, round(_PREVIEW_PIXELS * 25.4 / max(page.size_for(figure)))))
            content, remarks = rendered(figure, "png", page.but(dpi=dpi))
            return figure, QImage.fromData(content), remarks

        self.status.setText("Drawing…")
        self._previewing.start(work, self._take_preview, with_message(self._take_problem))

    def _take_preview(self, outcome: tuple[Figure, QImage, list[str]]) -> None:
        figure, image, remarks = outcome
        for name, size in zip(("width", "height"), self.page.size_for(figure), strict=True):
            with QSignalBlocker(self.sizes[name]):
                self.sizes[name].setValue(size)
        plots = [plot for plots in figure.rows for plot in plots]
        self.letters.setVisible(len(plots) > 1)
        self.captions.setVisible(any(plot.caption and not plot.x.shown for plot in plots))
        self._picture = QPixmap.fromImage(image)
        self._show_outcome("\n\n".join(remarks))

    def _take_problem(self, problem: str) -> None:
        self._picture = QPixmap()
        self.preview.clear()
        self._show_outcome(problem)

    def _show_outcome(self, remarks: str) -> None:
        self.status.clear()
        show_text(self.remarks, remarks)
        for action in (self.copy_button, self.save_button):
            action.setEnabled(not self._picture.isNull())
        self._show_picture()

    def _show_picture(self) -> None:
        if not self._picture.isNull():
            ratio, smooth = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
            fitted = self._picture.scaled(self.preview.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            fitted.setDevicePixelRatio(ratio)
            self.preview.setPixmap(fitted)

    def _copy(self) -> None:
        copy_figure(self._copying, self._describe, self.page, self.status.setText)

    def _save(self) -> None:
        for box in self.sizes.values():
            box.interpretText()
        page, describe, chosen = self.page, self._describe, self.format.currentText()
        preferences.settings().setValue("figure format", chosen)
        if self._saver.save(
            self._stem, [chosen.lower(), *FIGURE_FORMATS], lambda suffix: figure_bytes(describe(), suffix, page)
        ):
            self.accept()

    def _stop(self) -> None:
        self._debounce.stop()
        for job_slot in (self._previewing, self._copying):
            job_slot.cancel()


def copy_figure(job_slot: JobSlot, describe: Callable[[], Figure], page: Page, report: Callable[[str], None]) -> None:
    """Render a figure as a PNG in the background, and put it on the clipboard. ``report`` gets status lines."""

    def take(content: bytes) -> None:
        data = QMimeData()
        data.setImageData(QImage.fromData(content))
        QApplication.clipboard().setMimeData(data)
        report("The figure is on the clipboard.")

    report("Copying…")
    job_slot.start(lambda _: figure_bytes(describe(), "png", page), take, with_message(report))
