"""`write DIR` saves a graph with networkx. `read FILE...` prints what networkx finds in each file."""

import json
import sys
from pathlib import Path

import networkx as nx


def write(folder):
    graph = nx.DiGraph()
    graph.add_node("Bodø", region="north", people=53, port=True, zip="0800")
    graph.add_node("A & <B>", region="east, far", people=700, port=False, zip="0150")
    graph.add_node("7", region="=west", people=0, port=True, zip="5003")
    graph.add_node("alone", region="none", people=1, port=False, zip="0001")
    graph.add_edge("Bodø", "A & <B>", weight=0.1, road="E6", lanes=2)
    graph.add_edge("A & <B>", "Bodø", weight=2.5, road="rail", lanes=1)
    graph.add_edge("7", "Bodø", weight=1e-7, road="ferry", lanes=0)
    nx.write_gexf(graph, folder / "towns.gexf")
    nx.write_graphml(graph, folder / "towns.graphml")
    (folder / "towns.json").write_text(json.dumps(nx.node_link_data(graph, edges="edges")))
    (folder / "towns.cyjs").write_text(json.dumps(nx.cytoscape_data(graph)))


def load(path):
    if path.suffix == ".gexf":
        return nx.read_gexf(path)
    if path.suffix == ".graphml":
        return nx.read_graphml(path)
    data = json.loads(path.read_text())
    if "elements" in data:
        return nx.cytoscape_graph(data)
    return nx.node_link_graph(data, edges="links" if "links" in data else "edges")


def describe(graph):
    def ends(pair):
        return " ".join(map(str, pair) if graph.is_directed() else sorted(map(str, pair)))

    return {
        "directed": graph.is_directed(),
        "counts": [len(graph), graph.number_of_edges()],
        "nodes": dict(graph.nodes(data=True)),
        "edges": {ends(pair): data for *pair, data in graph.edges(data=True)},
    }


if sys.argv[1] == "write":
    write(Path(sys.argv[2]))
else:
    print(json.dumps([describe(load(Path(name))) for name in sys.argv[2:]]))
