"""A whole analysis as a folder of tables and figures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ggmdesk.analysis import Key, Results
from ggmdesk.export.curve_plots import curve_figure
from ggmdesk.export.figure import Figure
from ggmdesk.export.files import (
    FIGURE_FORMATS,
    csv_text,
    figure_bytes,
    file_stems,
    protect_input,
    write_whole,
)
from ggmdesk.export.network_plots import grid_figure, network_figure
from ggmdesk.problems import Refusal, explain, listed

DEFAULT_FORMATS = ("png", "pdf")


def key_stems(results: Results) -> dict[Key, str]:
    # The pooled group comes last, and keeps its plain name whatever the others are called.
    stems = file_stems([results.groups[-1], *results.groups[:-1]])
    return {key: f"{key.method}_{stems[key.group]}" for key in results.planned}


def existing_files(results: Results, folder: Path, formats: Sequence[str]) -> list[str]:
    """The files that writing the analysis would replace. It can be asked before any fit has run."""
    return [name for name, _, _ in _contents(results, formats) if (folder / name).exists()]


def check_folder(results: Results, folder: Path, formats: Sequence[str], overwrite: bool) -> None:
    if unknown := [name for name in formats if name not in FIGURE_FORMATS]:
        raise Refusal(f"Figures cannot be saved as {listed(unknown)}. Choose from {', '.join(FIGURE_FORMATS)}.")
    existing = existing_files(results, folder, formats)
    for name in existing:
        protect_input(folder / name, results.recipe.file)
    if existing and not overwrite:
        raise Refusal(f"{folder} already holds {listed(existing, 3)}. Choose another folder, or add --overwrite.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(explain(error)) from None


def write_folder(results: Results, folder: Path, formats: Sequence[str]) -> Iterator[float]:
    """Write the files one by one, yielding the share done after each."""
    contents = list(_contents(results, formats))
    for done, (name, is_ready, make) in enumerate(contents, 1):
        if is_ready:
            write_whole(folder / name, make())
        else:
            (folder / name).unlink(missing_ok=True)  # an earlier run's file would pass for this one's
        yield done / len(contents)


def _contents(results: Results, formats: Sequence[str]) -> Iterator[tuple[str, bool, Callable[[], bytes | str]]]:
    """Each file's name, whether there is anything to put in it, and how to make that."""

    def figures(stem: str, is_ready: bool, describe: Callable[[], Figure]) -> Iterator:
        for suffix in formats:
            yield f"{stem}.{suffix}", is_ready, lambda suffix=suffix: figure_bytes(describe(), suffix)

    def edges(key: Key) -> str:
        return csv_text(results.edges(key))

    yield "summary.csv", True, lambda: csv_text(results.summary())
    yield "recipe.json", True, results.recipe.to_json
    stems = key_stems(results)
    for key, stem in stems.items():
        yield f"edges_{stem}.csv", key in results.fits, partial(edges, key)
    yield from figures("networks", True, partial(grid_figure, results))
    for key, stem in stems.items():
        fit = results.fits.get(key)
        yield from figures(f"network_{stem}", fit is not None, partial(network_figure, results, key))
        is_tuned = fit is not None and fit.losses is not None
        yield from figures(f"tuning_{stem}", is_tuned, partial(curve_figure, results, key))
