"""The command line. Commands import what they need themselves, so that ``--help`` is instant."""

import gc
import io
import os
import sys

from ggmdesk.cli.commands import app
from ggmdesk.cli.report import worded
from ggmdesk.problems import Notice, Refusal


def main(arguments: list[str] | None = None) -> None:
    """Run a command, or open the window. A refusal exits with status 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    # The pool's threads use the cores. BLAS reads these when it loads, and then starts none of its own.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    gc.set_threshold(50_000)  # by default, a tenth of the time to start goes on looking for garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may be unable to show a gene's name
        sys.stdout.reconfigure(errors="backslashreplace")
    commands = {command.name for command in app.registered_commands}
    if not arguments or arguments[0] not in {*commands, "--help", "--version"}:
        arguments = ["open", *arguments]
    try:
        app(arguments, prog_name="ggmdesk")
    except (Refusal, MemoryError) as error:
        print(f"ggmdesk: {worded(Notice.of_error(error))}", file=sys.stderr)
        sys.exit(2)
