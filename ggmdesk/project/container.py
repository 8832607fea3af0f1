"""Plain data as a zip of JSON and NumPy arrays, and back. Nothing in a file is ever run."""

import io
import json
import math
import zipfile
from functools import cache
from typing import Any

import numpy as np
from numpy.lib import format as npy

STAMP, DOCUMENT, ARRAYS = "format.json", "project.json", "arrays/"
_ARRAY_KEY = "$array"
# Measurements hardly compress, and trying would take most of the time. Small arrays repeat themselves.
_LARGEST_COMPRESSED = 2**18  # bytes


def packed(stamp: dict[str, Any], document: Any) -> bytes:
    """The file's content. Each array in the document becomes a member of its own, and equal ones share it."""
    content, stored, n_members = io.BytesIO(), dict[tuple, list[tuple[np.ndarray, str]]](), 0

    def refer_to(array: Any) -> Any:
        nonlocal n_members
        if isinstance(array, np.generic):
            return array.item()
        # The order in memory is kept, because sums in another order round differently.
        if not array.flags.forc:
            array = array.copy("K")
        alike = stored.setdefault((array.dtype, array.shape, array.strides, array.flat[:16].tobytes()), [])
        for other, name in alike:
            if other is array or np.array_equal(other, array, equal_nan=True):
                return {_ARRAY_KEY: name}
        n_members += 1
        alike.append((array, name := f"{ARRAYS}{n_members}.npy"))
        archive.compression = zipfile.ZIP_DEFLATED if array.nbytes <= _LARGEST_COMPRESSED else zipfile.ZIP_STORED
        with archive.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
            npy.write_array(member, array, (1, 0), allow_pickle=False)
        return {_ARRAY_KEY: name}

    with zipfile.ZipFile(content, "w", compresslevel=1) as archive:
        archive.writestr(STAMP, json.dumps(stamp))
        text = json.dumps(document, default=refer_to, allow_nan=False, separators=(",", ":"))
        archive.writestr(DOCUMENT, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def unpacked(archive: zipfile.ZipFile) -> Any:
    """The document, with its arrays in place."""

    @cache
    def array(name: str) -> np.ndarray:
        with archive.open(name) as member:
            npy.read_magic(member)
            shape, _, dtype = npy.read_array_header_1_0(member)
            # A damaged header must not make it ask for more memory than the file could fill.
            if math.prod(shape) * dtype.itemsize > archive.getinfo(name).file_size:
                raise ValueError(f"{name} is shorter than it says")
            member.seek(0)
            return npy.read_array(member, allow_pickle=False)

    def with_array(node: dict[str, Any]) -> Any:
        # A user's gene set or group could have this name too, but not this value.
        name = node.get(_ARRAY_KEY)
        return array(name) if len(node) == 1 and isinstance(name, str) and name.startswith(ARRAYS) else node

    return json.loads(archive.read(DOCUMENT), object_hook=with_array)


def unknown_members(archive: zipfile.ZipFile) -> list[str]:
    """The files in the zip that this format does not have."""
    return [name for name in archive.namelist() if name not in (STAMP, DOCUMENT) and not name.startswith(ARRAYS)]
