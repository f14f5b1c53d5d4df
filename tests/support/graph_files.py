"""Writing a graph as GraphML, GEXF, GML, Pajek or a matrix, in the ways that each allows."""
import random
from dataclasses import dataclass
from typing import Callable, Optional
from xml.sax.saxutils import escape, quoteattr


@dataclass
class Drawing:
    """Node i has the id i + 1."""

    labels: list[str]
    links: list[tuple[int, int, Optional[str]]]  # source, target, and any weight as it is written
    directed: bool


def graphml(graph: Drawing, rng: random.Random) -> str:
    parts = [
        f'<node id="{node + 1}"><data key="c">red</data><data key="n">{escape(label)}</data></node>'
        for node, label in enumerate(graph.labels)
    ]
    for source, target, weight in graph.links:
        data = f'<data key="w">\n {weight}\n</data>' if weight else ""
        parts.append(f'<edge target="{target + 1}" source="{source + 1}">{data}</edge>')
    if rng.random() < 0.5:
        rng.shuffle(parts)
    return rng.choice(["", "\n"]).join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>\n<!-- a remark -->',
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
            f'<key id="n" for="node" attr.name="{rng.choice(["name", "label"])}"/>',
            '<key id="c" for="node" attr.name="color"/><key id="w" for="edge" attr.name="weight"/>',
            f'<graph edgedefault="{"" if graph.directed else "un"}directed">',
            *parts,
            "</graph></graphml>\n",
        ]
    )


def gexf(graph: Drawing, rng: random.Random) -> str:
    kind = "directed" if graph.directed else "undirected"
    default, own = rng.choice([(f' defaultedgetype="{kind}"', ""), ("", f' type="{kind}"')])
    lines = ['<gexf xmlns:viz="http://gexf.net/1.3/viz" version="1.3">', f"<graph{default}><nodes>"]
    for node, label in enumerate(graph.labels):
        lines.append(f'<node id="{node + 1}" label={quoteattr(label)}><viz:size value="1"/></node>')
    lines.append("</nodes><edges>")
    for source, target, weight in graph.links:
        more = own + (f' weight="{weight}"' if weight else "")
        lines.append(f'<edge id="e" source="{source + 1}" target="{target + 1}"{more}/>')
    return "\n".join(lines) + "</edges></graph></gexf>\n"


def gml(graph: Drawing, rng: random.Random) -> str:
    parts = [f"directed {int(graph.directed)}", "# a ] remark\n"]
    for node, label in enumerate(graph.labels):
        text = "".join(c if c.isascii() and c not in '&"' else f"&#{ord(c)};" for c in label)
        parts.append(f'node [ graphics [ id 0 label "x" ] label "{text}" id {node + 1} ]')
    for source, target, weight in graph.links:
        more = f" {rng.choice(['weight', 'value'])} {weight}" if weight else ""
        parts.append(f"edge[target {target + 1}\nsource {source + 1}{more}]")
    if rng.random() < 0.5:
        rng.shuffle(parts)
    return rng.choice(["\n", " "]).join(['Creator "a [ b"', "graph", "[", *parts, "]\n"])


def quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def rows_of(graph: Drawing) -> list[list[str]]:
    """No pair may have two links."""
    rows = [["0"] * len(graph.labels) for _ in graph.labels]
    for source, target, weight in graph.links:
        rows[source][target] = weight or "1"
        if not graph.directed:
            rows[target][source] = weight or "1"
    return rows


def pajek(graph: Drawing, rng: random.Random) -> str:
    lines = [rng.choice(["", "% a remark\n*Network x\n"]) + f"*Vertices {len(graph.labels)}"]
    lines += [f"{node + 1} {quote(label)} 0.1 0.2" for node, label in enumerate(graph.labels)]
    form = rng.choice(["pairs", "lists", "matrix"] if len(graph.labels) < 99 else ["pairs"])
    keyword = "*Arcs" if graph.directed else "*Edges"
    if form == "pairs":
        lines += ["*Arcs", keyword.lower()]
        lines += [f"  {s + 1} {t + 1} {weight or ''} c Blue" for s, t, weight in graph.links]
    elif form == "lists":
        lines.append(keyword + "list")
        for node, row in enumerate(rows_of(graph)):
            ends = [end + 1 for end, weight in enumerate(row) if float(weight)]
            lines.append(" ".join(map(str, [node + 1, *ends])))
    else:
        lines += ["*Matrix", *map(" ".join, rows_of(graph))]
    return "\n".join(lines) + "\n"


def matrix(graph: Drawing, rng: random.Random) -> str:
    """With an empty corner as pandas writes it, a named one, or none as R's write.table does."""
    names = list(map(quote, graph.labels))
    rows = [rng.choice([["", *names], ["who", *names], names])]
    rows += [[name, *row] for name, row in zip(names, rows_of(graph))]
    separator = rng.choice(",;\t")
    return "".join(separator.join(row) + "\n" for row in rows)


WRITERS: dict[str, Callable[[Drawing, random.Random], str]] = {
    writer.__name__: writer for writer in (graphml, gexf, gml, pajek, matrix)
}
