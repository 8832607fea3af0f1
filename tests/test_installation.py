"""ggmdesk in other surroundings than a developer's: new processes, no home, no JIT, and the packaged application."""

import os
import pickle
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest
from packaging.requirements import Requirement

from ggmdesk import Refusal
from ggmdesk.processes import in_helper
from tests.kernels.small_fits import small_fits

ROOT = Path(__file__).parents[1]
# It has no guard around its main code, as most users' scripts have none.
SCRIPT = """
from tiny import doubled
print("result", doubled(21), "compiled here", len(doubled.dispatcher.stats.cache_misses))
"""


def test_a_helper_that_dies_is_reported_and_replaced():
    with pytest.raises(Refusal, match="helper process ended"):
        in_helper(os._exit, 1)
    assert in_helper(os.getpid) != os.getpid()


def test_scripts_that_start_together_without_a_home_have_a_helper_compile_once(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "tiny.py").write_text("from ggmdesk.kernels import kernel\n@kernel\ndef doubled(x): return 2 * x")
    # Not even root can make a folder where there is a file.
    (blocked := tmp_path / "__pycache__").touch()
    environment = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    environment |= {"TMPDIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"}
    command = [sys.executable, tmp_path / "script.py"]
    scripts = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    said = "".join(script.communicate()[0] for script in scripts)
    assert said.count("result 42 compiled here 0") == 2
    assert said.count("data saved") == 1


def without_jit(*arguments):
    subprocess.run([sys.executable, *arguments], cwd=ROOT, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)


def test_every_method_gives_the_same_network_without_the_jit(tmp_path):
    without_jit("-W", "error::RuntimeWarning", "-m", "tests.kernels.small_fits", tmp_path / "fits")
    plain, compiled = pickle.loads((tmp_path / "fits").read_bytes()), small_fits()
    for name, expected in compiled.items():
        assert expected.any(), name
        # A Markov chain can take another course after a change in the last digit.
        np.testing.assert_allclose(plain[name], expected, 1e-4, 0.05 if name == "bayes" else 1e-4, err_msg=name)


def test_the_intrinsics_python_twins_pass_the_same_tests():
    without_jit("-m", "pytest", "-q", "--noconftest", "-p", "no:cacheprovider", "tests/kernels/test_simd.py")


def allows(name, version):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = map(Requirement, project["dependencies"])
    return all(version in requirement.specifier for requirement in listed if requirement.name == name)


@pytest.mark.parametrize("name, version", [("networkx", "3.5"), ("h5py", "3.10.0"), ("numba", "0.99")])
def test_releases_that_fail_or_are_untested_cannot_be_installed(name, version):
    assert not allows(name, version)


def test_the_licences_that_every_build_carries_hold_the_lgpl_and_the_gpl(tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.metadata.distributions", list)  # some other package may quote them
    runpy.run_path(str(ROOT / "packaging/extras.py"))["make"](tmp_path)
    text = " ".join((tmp_path / "THIRD-PARTY-LICENCES.txt").read_text("utf-8").split())
    assert "GNU LESSER GENERAL PUBLIC LICENSE Version 3" in text
    assert "GNU GENERAL PUBLIC LICENSE Version 3" in text
    assert "LICENSE-genes" in text


def test_the_macos_bundle_is_sharp_on_retina_screens_and_holds_the_licences(monkeypatch):
    steps = {name: MagicMock() for name in ("Analysis", "PYZ", "EXE", "COLLECT", "BUNDLE")}
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "PyInstaller.utils.hooks", MagicMock())
        patch.setattr(sys, "platform", "darwin")
        runpy.run_path(str(ROOT / "packaging/ggmdesk.spec"), steps | {"SPECPATH": ROOT / "packaging"})
    assert steps["BUNDLE"].call_args.kwargs["info_plist"]["NSHighResolutionCapable"] is True
    assert "THIRD-PARTY-LICENCES.txt" in [Path(file).name for file, _ in steps["Analysis"].call_args.kwargs["datas"]]


def test_the_workflow_names_no_runner_version_that_could_be_retired():
    runners = re.findall(r"\bos: ([\w.-]+)", (ROOT / ".github/workflows/application.yml").read_text("utf-8"))
    assert sorted(runners) == ["macos-latest", "ubuntu-latest", "windows-latest"]
