"""What the application remembers between one start and the next."""

from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QSettings

_MAX_RECENT = 8


def data_folder() -> Path:
    """Return the per-user folder that holds the settings, autosaves, studies and log."""
    return user_data_path("ggmdesk", appauthor=False)


def settings() -> QSettings:
    """Open the settings, which are an INI file on every platform."""
    return QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    """Return the files opened lately, newest first. They may no longer exist."""
    names = settings().value("recent", [], list)
    return [Path(name) for name in names if name] if isinstance(names, list) else []


def set_recent_files(paths: list[Path]) -> None:
    """Store the first few of these paths, without repeats."""
    settings().setValue("recent", [str(path) for path in dict.fromkeys(paths)][:_MAX_RECENT])


def last_folder() -> Path:
    """Return the folder in which file dialogs start."""
    return Path(str(settings().value("folder", "")))


def set_last_folder(folder: Path) -> None:
    """Make file dialogs start in this folder from now on."""
    settings().setValue("folder", str(folder.resolve()))
