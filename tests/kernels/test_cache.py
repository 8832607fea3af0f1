"""The disk cache, with one tiny kernel. Helpers' work is done in this process, where it can be counted."""

import errno
import importlib
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

from ggmdesk.kernels import cache, compiling

KERNEL = """
from ggmdesk.kernels import kernel
from tiny_constants import FACTOR

@kernel
def scaled(x):
    return FACTOR * x
"""
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows gives each user a temporary folder")


@pytest.fixture
def helper_jobs(monkeypatch):
    jobs = []

    def in_helper(work, *arguments):
        jobs.append(arguments)
        return work(*arguments)

    monkeypatch.setattr(compiling, "in_helper", in_helper)
    return jobs


@pytest.fixture
def start(tmp_path, monkeypatch, helper_jobs):
    """Import the kernel as a new process would."""
    (tmp_path / "tiny.py").write_text(KERNEL)
    (tmp_path / "tiny_constants.py").write_text("FACTOR = 2")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def forget():
        cache.cache_root.cache_clear()
        cache._source_digest.cache_clear()
        for name in ("tiny", "tiny_constants"):
            sys.modules.pop(name, None)

    def start():
        forget()
        return importlib.import_module("tiny").scaled

    yield start
    forget()


@pytest.fixture
def no_home(start, tmp_path, monkeypatch):
    """Gives the folder to fall back on. Not even root can make a folder inside a file."""
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "tiny.py"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"ggmdesk-kernels-{os.getuid()}"


def test_each_signature_is_compiled_once_whatever_the_threads_and_starts(start, helper_jobs):
    for _ in range(2):
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(start(), [1, 1.25] * 4)) == [2, 2.5] * 4
        assert len(helper_jobs) == 2


def with_zeros_inside(content):
    third = len(content) // 3
    return content[:third] + bytes(third) + content[2 * third :]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc", "checksum"])
@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda content: content[:-9], with_zeros_inside], ids=["emptied", "truncated", "zeroed"]
)
def test_a_damaged_cache_is_compiled_again_and_mended(start, helper_jobs, tmp_path, pattern, damage):
    start()(1)
    [path] = tmp_path.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    assert [start()(3), start()(4)] == [6, 8]
    assert len(helper_jobs) == 2


@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_cache_can_be_lost_while_the_program_runs(start, tmp_path, is_deleted):
    scaled = start()
    scaled(1)
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    if is_deleted:
        shutil.rmtree(tmp_path / "cache")
    assert scaled(1.25) == 2.5
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_an_edit_to_another_file_is_seen_and_old_versions_do_not_pile_up(start, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_VERSIONS_KEPT", 2)
    for factor in (2, 3, 4):
        (tmp_path / "tiny_constants.py").write_text(f"FACTOR = {factor}")
        assert start()(1) == factor
    assert len(list(cache.cache_root().iterdir())) == 2


def test_the_two_programs_of_a_packaged_application_share_their_kernels(start, helper_jobs, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    for program in ("ggmdesk", "ggmdesk-cli"):
        (tmp_path / program).write_text(program)
        monkeypatch.setattr(sys, "executable", str(tmp_path / program))
        assert start()(1) == 2
    assert len(helper_jobs) == 1


def test_the_users_own_numba_code_is_cached_where_it_always_was(start):
    def own(x):
        return x + 1

    numba.config.reload_config()  # as any compiling does, once the fixture has changed the environment
    before = numba.njit(cache=True)(own).stats.cache_path
    start()(1)
    assert numba.njit(cache=True)(own).stats.cache_path == before
    assert "ggmdesk-kernels" not in before
    assert numba.njit(own)(1) == 2


def test_a_full_disk_only_costs_compiling_here(start, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    scaled = start()
    scaled(1)
    monkeypatch.setattr(os, "replace", fail)
    assert [scaled(1.25), scaled(2)] == [2.5, 4]


def test_a_fault_in_a_kernel_is_reported_as_the_compilers(start):
    with pytest.raises(TypingError):
        start()(np.zeros(1, [("field", float)]))


@on_posix
def test_without_a_home_the_cache_is_private_and_serves_the_next_start(start, helper_jobs, no_home):
    assert [start()(1), start()(2)] == [2, 4]
    assert len(helper_jobs) == 1
    assert no_home.stat().st_mode & 0o777 == 0o700


@on_posix
@pytest.mark.parametrize("flaw", ["open to all", "a link", "another user's"])
def test_a_temporary_folder_that_others_could_write_to_is_not_used(start, no_home, tmp_path, monkeypatch, flaw):
    if flaw == "a link":
        (tmp_path / "elsewhere").mkdir(0o700)
        no_home.symlink_to(tmp_path / "elsewhere")
    elif flaw == "open to all":
        no_home.mkdir()
        no_home.chmod(0o777)
    else:
        stranger = os.getuid() + 1
        monkeypatch.setattr(os, "getuid", lambda: stranger)
    assert start()(1) == 2
    assert list(tmp_path.rglob("*.nbc")) == []
