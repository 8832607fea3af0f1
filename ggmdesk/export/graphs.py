"""One network as a file for Cytoscape, Gephi or NDEx."""

import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.figures.gene_style import GeneStyle
from ggmdesk.palette import LIGHT
from ggmdesk.tables.tidying import unique

_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")  # tabs and line ends would also break a SIF
_DIAMETER = 24  # pixels
_EDGE_COLOURS = {"positive": LIGHT.positive, "negative": LIGHT.negative, "dependent": LIGHT.unsigned}


@dataclass(frozen=True, eq=False)
class Graph:
    """Holds one network's edges and genes, with the layout and styling that a graph file carries."""

    title: str
    edges: pd.DataFrame
    genes: pd.DataFrame  # indexed by name
    appearance: pd.DataFrame  # x, y, size and colour of each gene, with y upwards

    @classmethod
    def of(cls, results: Results, key: NetworkKey, pairs: np.ndarray | None = None) -> Self:
        """Take a network as it is shown or, with ``pairs``, only those edges and their genes."""
        edges, genes, style = results.edges(key, pairs), results.genes(*key), GeneStyle.of(results, [key])
        x, y = (results.positions * 70 * np.sqrt(len(genes))).round(2).T
        size, colour = _DIAMETER * np.round(style.sizes.get(key, 1.0), 2), style.colours.get(key, LIGHT.border)
        appearance = pd.DataFrame({"x": x, "y": y, "size": size, "colour": colour}, genes.index)
        is_kept = genes.index.isin([*edges.Source, *edges.Target]) | (pairs is None)
        return cls(key.title, edges, genes[is_kept], appearance[is_kept])

    def node_table(self) -> pd.DataFrame:
        """List the genes with an ``Id``, which both Cytoscape and Gephi match to an edge's ends."""
        names = pd.DataFrame({"Id": self.genes.index, "Label": self.genes.index}, self.genes.index)
        return names.join(self.genes)


def graph_bytes(graph: Graph, file_format: str) -> bytes:
    """Write a graph in one of `GRAPH_FORMATS`. Control characters in its text become spaces."""
    return _WRITERS[file_format](_without_control_characters(graph))


def _without_control_characters(graph: Graph) -> Graph:
    def clean(table: pd.DataFrame) -> pd.DataFrame:
        texts = {name: table[name].str.replace(_NOT_IN_XML, " ", regex=True) for name in table.select_dtypes("str")}
        return table.assign(**texts).rename(columns=lambda name: _NOT_IN_XML.sub(" ", name))

    old = graph.genes.index
    new = pd.Series(unique([_NOT_IN_XML.sub(" ", name) for name in old], "gene"), old)
    edges = graph.edges.assign(Source=graph.edges.Source.map(new), Target=graph.edges.Target.map(new))
    return Graph(
        _NOT_IN_XML.sub(" ", graph.title),
        clean(edges),
        clean(graph.genes).set_axis(new),
        graph.appearance.set_axis(new),
    )


def _records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """An undefined value is left out, so that its column keeps its type."""
    for record in table.to_dict("records"):
        yield {name: value for name, value in record.items() if value is not None and value == value}


def _edge_values(graph: Graph) -> pd.DataFrame:
    return graph.edges.drop(columns=["Source", "Target", "Type"]).rename(
        columns={"Weight": "weight", "Interaction": "interaction"}
    )


def _sif(graph: Graph) -> bytes:
    edges = graph.edges
    # Without a tab in the file, Cytoscape would split names at their spaces.
    suffix = "\t" if edges.empty else ""
    isolated = [name + suffix for name in graph.genes.index.difference([*edges.Source, *edges.Target])]
    lines = [*map("\t".join, zip(edges.Source, edges.Interaction, edges.Target, strict=True)), *isolated]
    return "".join(f"{line}\n" for line in lines).encode()


def _as_networkx(graph: Graph, describe: Callable[[str, Any], dict[str, Any]]) -> Any:
    import networkx  # slow to import

    network = networkx.Graph()
    for node, values in zip(graph.appearance.itertuples(), _records(graph.genes), strict=True):
        network.add_nodes_from([(node.Index, values | describe(node.Index, node))])
    network.add_edges_from(zip(graph.edges.Source, graph.edges.Target, _records(_edge_values(graph)), strict=True))
    return network


def _rgb(colour: str) -> dict[str, int]:
    return dict(zip("rgb", bytes.fromhex(colour[1:]), strict=True))


def _graphml(graph: Graph) -> bytes:
    import networkx

    content = io.BytesIO()
    network = _as_networkx(graph, lambda name, node: {"name": name, "label": name, "x": node.x, "y": node.y})
    network.graph["id"] = graph.title  # Cytoscape would give a graph's name to its last edge
    networkx.write_graphml(network, content, named_key_ids=False)
    return content.getvalue()


def _gexf(graph: Graph) -> bytes:
    import networkx

    def describe(_: str, node: Any) -> dict[str, Any]:
        return {
            "viz": {"position": {"x": node.x, "y": node.y, "z": 0.0}, "size": node.size / 2, "color": _rgb(node.colour)}
        }

    content, network = io.BytesIO(), _as_networkx(graph, describe)
    for *_, values in network.edges(data=True):
        values["viz"] = {"color": _rgb(_EDGE_COLOURS[values["interaction"]])}
    writer = networkx.readwrite.gexf.GEXFWriter(network, version="1.3")
    # networkx names the graph, which the schema does not allow, and misspells a namespace.
    del writer.graph_element.attrib["name"]
    writer.xml.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    writer.write(content)
    return content.getvalue()


def _cx2(graph: Graph) -> bytes:
    def declared(table: pd.DataFrame) -> dict[str, dict[str, str]]:
        return {
            name: {"d": {"f": "double", "i": "integer", "b": "boolean"}.get(kind.kind, "string")}
            for name, kind in table.dtypes.items()
        }

    genes, edges = graph.genes.reset_index(names="name"), _edge_values(graph)
    edge_index = np.column_stack(
        [graph.genes.index.get_indexer(graph.edges[side]) for side in ("Source", "Target")]
    ).tolist()
    appearance = list(graph.appearance.itertuples())
    signs = [{"v": sign, "vp": colour} for sign, colour in _EDGE_COLOURS.items()]
    heaviest = float(edges.weight.max()) if len(edges) else 1.0
    widths = [
        {"max": 0.0, "includeMax": False, "maxVPValue": 1.0},
        {"min": 0.0, "includeMin": True, "minVPValue": 1.0, "max": heaviest, "includeMax": True, "maxVPValue": 8.0},
        {"min": heaviest, "includeMin": False, "minVPValue": 8.0},
    ]
    aspects: dict[str, list] = {
        "attributeDeclarations": [
            {"networkAttributes": {"name": {"d": "string"}}, "nodes": declared(genes), "edges": declared(edges)}
        ],
        "networkAttributes": [{"name": graph.title}],
        # In CX2, y grows downwards.
        "nodes": [
            {"id": k, "x": appearance[k].x, "y": -appearance[k].y, "v": values}
            for k, values in enumerate(_records(genes))
        ],
        "edges": [
            {"id": k, "s": edge_index[k][0], "t": edge_index[k][1], "v": values}
            for k, values in enumerate(_records(edges))
        ],
        "visualProperties": [
            {
                "default": {
                    "network": {"NETWORK_BACKGROUND_COLOR": LIGHT.paper},
                    "node": {"NODE_SHAPE": "ellipse", "NODE_LABEL_COLOR": LIGHT.ink},
                    "edge": {"EDGE_LINE_COLOR": LIGHT.muted},
                },
                "nodeMapping": {"NODE_LABEL": {"type": "PASSTHROUGH", "definition": {"attribute": "name"}}},
                "edgeMapping": {
                    "EDGE_LINE_COLOR": {"type": "DISCRETE", "definition": {"attribute": "interaction", "map": signs}},
                    "EDGE_WIDTH": {"type": "CONTINUOUS", "definition": {"attribute": "weight", "map": widths}},
                },
            }
        ],
        "nodeBypasses": [
            {"id": k, "v": {"NODE_BACKGROUND_COLOR": node.colour, "NODE_WIDTH": node.size, "NODE_HEIGHT": node.size}}
            for k, node in enumerate(appearance)
        ],
    }
    content = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"metaData": [{"name": name, "elementCount": len(elements)} for name, elements in aspects.items()]},
        *({name: elements} for name, elements in aspects.items()),
        {"status": [{"success": True}]},
    ]
    return json.dumps(content, allow_nan=False).encode()


_WRITERS = {"graphml": _graphml, "gexf": _gexf, "cx2": _cx2, "sif": _sif}
GRAPH_FORMATS = tuple(_WRITERS)
