import re
from html.parser import HTMLParser

import pytest

import ggmdesk
from ggmdesk.analysis import NetworkKey
from ggmdesk.citations import WORKS
from ggmdesk.estimators.registry import METHODS
from ggmdesk.export.methods_text import methods_text
from ggmdesk.export.report import report_html
from tests.data import AWKWARD


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.addresses = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.add(data.strip())


def test_the_report_needs_no_other_file_and_shows_names_as_text(awkward):
    page = Page(report_html(awkward))
    assert len(page.addresses) == 3
    assert all(address.startswith("data:image/png") for address in page.addresses)
    assert {*AWKWARD, "<u>&"} <= page.texts
    assert not page.tags & {"b", "u", "script", "link"}
    assert methods_text(awkward).splitlines()[0] in page.texts


def test_the_paragraph_has_every_choice_and_value(results):
    key = NetworkKey("glasso", "treated")
    moved = results.at_step(key, results.step(key) - 3)
    paragraph = methods_text(moved).splitlines()[0]
    for network in moved.networks.values():
        assert re.search(rf"{network.penalty:.3g} in [\w ]+ \({network.n_edges} edges", paragraph)
    wanted = ["p = 24", "n = 160", "control (n = 90)", "We centred", "5-fold", "seed 0", "ggmdesk 0.", "999 perm"]
    assert [words for words in wanted if words not in paragraph] == []
    assert paragraph.count("set by hand") == 1


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"name": "glasso", "tuning": "ebic", "gamma": 0.25}, "(Foygel and Drton, 2010) with γ = 0.25"),
        ({"name": "clime", "tuning": "1se", "shuffles": 3, "folds": 4}, "4-fold cross-validation over 3 shuffles with"),
        (
            {"name": "neighborhood", "tuning": "stars", "rule": "or"},
            "if either picks the other (the OR rule). Its penalty λ, chosen by StARS",
        ),
        (
            {"name": "stepgraph", "n_edges": 10, "correlation": "kendall"},
            "Kendall's rank correlation (Liu et al., 2012)",
        ),
        ({"name": "glasso", "penalty": 0.3}, "2008). Its penalty λ was 0.3"),
        ({"name": "forest"}, "chosen by cross-validation"),
        ({"name": "tests", "fdr": 0.05}, "Its level was 0.05"),
    ],
)
def test_each_tuning_is_told_and_each_citation_is_listed(example, settings, words):
    paragraph, _, _, *references = methods_text(
        ggmdesk.run(ggmdesk.Recipe(file=example, methods=[settings]))
    ).splitlines()
    assert words in paragraph
    works = [*WORKS.values(), *filter(None, (method.citation for method in METHODS.values()))]
    assert references == sorted(str(work) for work in works if work.in_text in paragraph)


def test_every_published_method_has_its_citation():
    assert [name for name, method in METHODS.items() if method.citation is None] == ["consensus"]
