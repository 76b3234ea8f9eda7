"""Reads and writes GraphML, compatibly with Cytoscape, igraph and networkx."""

import re
from typing import IO
from xml.etree import ElementTree

import pandas as pd

from graphkin.errors import GraphkinError

_TYPES_BY_DTYPE_KIND = {"f": "double", "i": "long", "u": "long", "b": "boolean"}
_ID_ATTRIBUTES = {"node": ["id"], "edge": ["source", "target"]}


def _to_xml_text(value: object) -> str:
    """Replace control characters, which XML cannot represent."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "\ufffd", str(value))


def format_graphml(nodes: pd.DataFrame, edges: pd.DataFrame, directed: bool = False) -> str:
    """Serialise a graph as a GraphML document.

    Parameters
    ----------
    nodes : DataFrame
        A column of node ids, then attributes.
    edges : DataFrame
        The columns of source and target ids, then attributes.
    directed : bool

    Returns
    -------
    str
    """
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = ElementTree.Element("graph", edgedefault="directed" if directed else "undirected")
    for tag, table in ("node", nodes), ("edge", edges):
        id_names = _ID_ATTRIBUTES[tag]
        types_by_key: dict[str, str] = {}
        for column, dtype in table.dtypes.iloc[len(id_names) :].items():
            key = f"{tag}{len(types_by_key)}"
            type_name = types_by_key[key] = _TYPES_BY_DTYPE_KIND.get(dtype.kind, "string")
            declaration = {"attr.name": _to_xml_text(column), "attr.type": type_name}
            ElementTree.SubElement(root, "key", {"id": key, "for": tag} | declaration)
        for row in table.itertuples(index=False):
            ids = dict(zip(id_names, map(_to_xml_text, row), strict=False))
            element = ElementTree.SubElement(graph, tag, ids)
            for key, value in zip(types_by_key, row[len(id_names) :], strict=True):
                if not pd.isna(value):
                    text = _to_xml_text(value)
                    data = ElementTree.SubElement(element, "data", key=key)
                    data.text = text.lower() if types_by_key[key] == "boolean" else text
    root.append(graph)
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def read_graphml(stream: IO[bytes], file_name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the node attributes, indexed by id, and the edges, with `source` and `target`."""
    names_by_key: dict[str, str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    records: dict[str, list[dict[str, str]]] = {"node": [], "edge": []}
    try:
        for _, element in ElementTree.iterparse(stream):
            tag = element.tag.rpartition("}")[2]
            if tag == "key":
                name = element.get("attr.name", element.attrib["id"])
                names_by_key[element.attrib["id"]] = name
                default = element.findtext("{*}default")
                for domain in defaults:
                    if default is not None and element.get("for", "all") in (domain, "all"):
                        defaults[domain][name] = default
            elif tag in records:
                attributes = {
                    names_by_key[data.attrib["key"]]: data.text or ""
                    for data in element.findall("{*}data")
                }
                ids = {name: element.attrib[name] for name in _ID_ATTRIBUTES[tag]}
                records[tag].append(defaults[tag] | attributes | ids)
                element.clear()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise GraphkinError(
            f"{file_name} is not valid GraphML ({error}). Export it again."
        ) from None
    if not records["node"] or not records["edge"]:
        raise GraphkinError(f"{file_name} holds no GraphML nodes and edges. Export it as GraphML.")
    return pd.DataFrame(records["node"]).set_index("id"), pd.DataFrame(records["edge"])
