"""Every benchmark of speed and memory: ``python -m benchmarks``, or with the names of some parts."""

import platform
import subprocess
import sys

from ggmdesk.jobs import usable_cores

PARTS = ("paths", "neighborhood", "tuned", "study", "sizes", "workers", "reading", "routes", "interaction", "starting")


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part called {unknown.pop()}. Choose from {', '.join(PARTS)}.")
    print(f"{usable_cores()} cores, {platform.platform()}, Python {platform.python_version()}\n")
    failed = []
    for part in sys.argv[1:] or PARTS:
        print(f"## {part}\n", flush=True)
        # A process each, so that none inherits another's memory or caches.
        if subprocess.run([sys.executable, "-m", f"benchmarks.{part}"]).returncode:
            failed.append(part)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
