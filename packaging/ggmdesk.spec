# PyInstaller's recipe for every system. build.py runs it, after making what is in build/made.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

made = Path(SPECPATH).parent / "build" / "made"
icon = str(made / "ggmdesk.png")
analysis = Analysis(
    ["launcher.py"],
    hiddenimports=[*collect_submodules("ggmdesk", lambda name: ".scikit" not in name), "ggmdesk_resources"],
    datas=[
        *collect_data_files("ggmdesk_resources"),
        *copy_metadata("ggmdesk", recursive=True),
        (str(made / "THIRD-PARTY-LICENCES.txt"), "."),
    ],
    excludes=["dask", "distributed", "ggmdesk.scikit", "sklearn", "tkinter", "OpenGL", "pytest", "IPython", "readline"],
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "PS", "SVG"]}},
    # The cache of kernels is named by a digest of their sources.
    module_collection_mode={"ggmdesk": "py"},
)
# With it, the GTK of the system that builds would meet the themes and modules of the one that runs.
analysis.binaries = [entry for entry in analysis.binaries if "gtk" not in entry[0] and "gdk" not in entry[0]]
code = PYZ(analysis.pure)
# On Windows and macOS a program has a window or a console, not both.
consoles = {"ggmdesk": True} if sys.platform == "linux" else {"ggmdesk": False, "ggmdesk-cli": True}
programs = [
    EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=None if sys.platform == "linux" else icon)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="ggmdesk")
if sys.platform == "darwin":
    project = "org.ggmdesk.project"
    BUNDLE(
        folder,
        name="ggmdesk.app",
        icon=icon,
        bundle_identifier="org.ggmdesk.ggmdesk",
        version=version("ggmdesk"),
        info_plist={
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "ggmdesk project", "CFBundleTypeRole": "Editor", "LSItemContentTypes": [project]}
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["ggm"]},
                }
            ],
        },
    )
