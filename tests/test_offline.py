import os
import subprocess
import sys

# Python runs this as it starts, in helper processes too.
WATCH = """
import os, sys
def watch(event, arguments):
    if event.startswith(("socket.", "urllib.", "http.")) and event != "socket.gethostname":
        open(os.environ["WATCH_LOG"], "a").write(event + "\\n")
sys.addaudithook(watch)
"""
ANALYSE = """
import sys, ggmdesk
ggmdesk.run(ggmdesk.Recipe(file=sys.argv[1], top=4, subsamples=2), "out", formats=["pdf"], graphs=["cx2", "gexf"])
"""


def events(folder, *arguments):
    (folder / "sitecustomize.py").write_text(WATCH)
    (log := folder / "log").write_text("")
    paths = os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": paths, "WATCH_LOG": str(log)}
    subprocess.run([sys.executable, "-c", *arguments], cwd=folder, env=environment, check=True)
    return log.read_text().split()


def test_a_whole_analysis_does_not_even_make_a_socket(example, tmp_path):
    in_helper = "import socket; from ggmdesk.processes import in_helper; in_helper(lambda: socket.socket().close())"
    assert events(tmp_path, in_helper) == ["socket.__new__"]
    assert events(tmp_path, ANALYSE, str(example)) == []
    assert (tmp_path / "out/networks.pdf").exists()
    assert (tmp_path / "out/report.html").exists()
