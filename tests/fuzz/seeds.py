"""Writes the first inputs of a fuzz target, if it has any: seeds.py TARGET FOLDER"""
import bz2
import gzip
import lzma
import subprocess
import sys
from pathlib import Path

NUMBERS = "".join(f"{i} {i * 7919 % 1000}\n" for i in range(1, 30))
TEXTS = [
    NUMBERS,
    "# Directed graph\n# Nodes: 3 Edges: 99\n# FromNodeId\tToNodeId\n" + NUMBERS.replace(" ", "\t"),
    "% bip unweighted\n% 2 2 2\n1 1 5\n2 1 0.5\n",
    'sep=;\nTitle;\n\nSource;Target;Type;Weight\r\n"a;""b""";#c;Directed;0,0\r\nNA;d;;1\r\n',
    ",user_1,user_2\n0,1.0,1e+05\n1,2.5,1.00005E+14\n",
    '"from" "to"\n"1" "a\\"b" "c"\n"2" "c" "d"\n',
    ":START_ID(A)|:END_ID(B)\n1|2\n:END_ID(B)|:START_ID(A)\n2|3\n",
    "a b {'weight': 0}\nb c {}\n",
    "node\tblock\tprobability\nann\t0\t2.5e-01\n",
    "%%MatrixMarket matrix coordinate pattern general\n1000 1000 29\n" + NUMBERS,
    "%MatrixMarket matrix coordinate complex hermitian\n% 3 3 2\n2 1 0 1\n3 1 0 0\n",
    "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n0\n-2\n",
    "% METIS\n3 1 011 2\n1 1 2 5\n1 1 1 5\n1 1\n",
    "node,friends\n1:2,3\n2: [1]\n3:\n",
    "1::2::5\n2::3::0\n",
    "#key\ta\tb\n" + NUMBERS.replace("\n", " 3\n").replace(" ", "\t"),
    "who,whom\nal,bo\nbo,cy\ncy,al\nal\xa0,di\n",
    "Id,Label,party\n1,al,x\n2,bo,x\n3,cy,y\n4,di,y\n",
]
BY_FORMAT = {
    "graphml": [
        '<?xml version="1.0"?><!DOCTYPE graphml><graphml><key id="n" attr.name="name"/>'
        '<key id="w" for="edge" attr.name="weight"><default>1</default></key>'
        '<graph edgedefault="directed"><node id="1"><data key="n">a&amp;</data><graph>'
        '<node id="2"><data key="n"><![CDATA[b]]></data></node></graph></node>'
        '<edge source="1" target="2" directed="false"><data key="w">0</data></edge>'
        "</graph></graphml>",
    ],
    "gexf": [
        '<gexf><graph defaultedgetype="directed"><nodes><node id="1" label="a"/>'
        '<node id="2" label="b"><viz:size/></node></nodes><edges>'
        '<edge source="1" target="2" weight="2" type="mutual"/></edges></graph></gexf>',
    ],
    "gml": [
        'Creator "x"\ngraph [ directed 1 # y\nnode [ id 1 label "&#233;&lt;" x [ y 1 ] ]\n'
        'node [ id 2 name "b" ] edge [ source 1 target 2 value 0.5 directed 0 ] ]\n',
    ],
    "pajek": [
        '*Network a\n*Vertices 2\n1 "a b" 0.1\n2 c\n*Arcs\n1: 1 2 3\n*Edgeslist\n1 2 2\n% x\n',
        "*Vertices 3 1\n*Matrix\n0 1\n*Partition b\n*Vertices 3\n1\n",
    ],
    "matrix": [
        'Title\n\n,a,"b""",c\na,0,1,NA\n"b""",.5,,TRUE\nc,0,0,0\n',
        '"e" "f" "g"\n"al" 1 0 0\n"bo" 0 1 1\n',
        "0;1;1\n1;0;0\n1;0;0\n",
    ],
}
# The option bytes of reader.c: a graph in the format found, as lists, as METIS; and the tables.
OPTIONS = [b"\0\0\xe0\0", b"\2\0\xe0\0", b"\4\0\xe0\0", b"\0\0\x20\0", b"\0\0\x60\0"]


def reader_inputs() -> list[bytes]:
    plain = NUMBERS.encode()
    zstd = subprocess.run(["zstd", "-c"], input=plain, capture_output=True, check=True).stdout
    packed = [zstd, gzip.compress(plain), bz2.compress(plain), lzma.compress(plain, preset=0)]
    inputs = [text.encode() + options for text in TEXTS for options in OPTIONS]
    inputs += [data + OPTIONS[0] for data in [*packed, b"".join(packed), NUMBERS.encode("utf-16")]]
    return inputs + [text.encode() + OPTIONS[0] for texts in BY_FORMAT.values() for text in texts]


def main(target: str, folder: Path) -> None:
    own = [text.encode() + OPTIONS[0] for text in BY_FORMAT.get(target, [])]
    inputs = reader_inputs() if target == "reader" else own
    for number, data in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
