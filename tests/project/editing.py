"""Project files as a later release, a bad disk or a text editor might leave them."""

import io
import json
import zipfile


def rewritten(content, member, change):
    """The zip with one member changed, or added."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        for name in dict.fromkeys([*old.namelist(), member]):
            found = old.read(name) if name in old.namelist() else b""
            new.writestr(name, change(found) if name == member else found)
    return out.getvalue()


def with_document(content, change):
    def edit(text):
        change(document := json.loads(text))
        return json.dumps(document)

    return rewritten(content, "project.json", edit)


def all_bytes(folder):
    """Every file's name and content, with zips unpacked."""
    found = []
    for path in filter(lambda path: path.is_file(), [folder, *folder.rglob("*")]):
        found += [path.name.encode(), path.read_bytes()]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                found += map(archive.read, archive.namelist())
    return b"\n".join(found)
