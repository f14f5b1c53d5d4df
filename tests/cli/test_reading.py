"""Each rule of sbm-input(5), on a small file whose right reading is plain to see."""
import csv
import io
import re
import tarfile
import zipfile

import pytest

from tests.support.dialects import COMPRESSORS, edge_set, read, refusal, save
from tests.support.programs import execute, read_table

MATRIX = "%%MatrixMarket matrix "
GRAPHML = """<graphml><key id="w" for="edge" attr.name="weight"><default>0</default></key>
<key id="c" attr.name="count"/><graph edgedefault="undirected">{}</graph></graphml>"""
ONE = '<data key="w">1</data><data key="c">0</data>'


def parse(edges):
    """a-b,b-c is undirected, and a>b,b>c directed."""
    directed = ">" in edges
    pairs = [edge.split(">" if directed else "-") for edge in edges.split(",")]
    return edge_set(pairs, directed), directed


# The text, its edges, and then any options. An option that starts with a dot is the file's suffix.
READINGS = {
    "separators": [
        ("  1 \t 2  \n\n \n2\t3", "1-2,2-3"),
        ("1 2\t0.5\n2 3\t1.5\n", "1-2,2-3"),
        ("1 2 0,5\n2 3 1,5\n", "1-2,2-3"),
        ("1,\t2\n2,\t3\n", "1-2,2-3"),
        ("1 2\t1 3\n1 3\t1 4\n", "1 2-1 3,1 3-1 4"),
        ("1,2,2010-01-01 12:00\n2,3,2011-01-01 13:00\n", "1-2,2-3"),
        ("al;bo;1,5\nbo;cy;2,5\n", "al-bo,bo-cy"),
        ("al,bo,x;y\nbo,cy,x;z\n", "al-bo,bo-cy"),
        ("Al Li,Bo Wu\rBo Wu,Cy\r", "Al Li-Bo Wu,Bo Wu-Cy"),
        ("al bo {'a': 1, 'b': 2}\nbo cy {'a': 1, 'b': 2}\n", "al-bo,bo-cy"),
        ("1 2\n2 3\n3 4\n4,5\n", "1-2,2-3,3-4,4-5"),
        ("1::2::5\n2::3::4\n", "1-2,2-3"),
        ('a:b::"c"::x\nc::d\t::x\n', "a:b-c,c-d"),
        ("std::a std::b\nstd::b c::d\n", "std::a-std::b,c::d-std::b"),
        ("al\xa0,bo\nbo,\xa0 cy\nvoilà,al\n", "al-bo,bo-cy,al-voilà"),
        ("sep=;\nal;bo\n", "al-bo"),
        ("1:2\n2:3\n", "1-2,2-3", "--separator", ":"),
        ("1,2,\n2,3\n,,\n", "1-2,2-3"),
        ("1;2;3 x\ta\na\tb\n", "a-b,1;2;3 x-a"),
    ],
    "quotes": [
        ('"al li" "b""o"\n', 'al li-b"o'),
        ('"from" "to"\n"1" "a\\"l" "bo"\n"2" "bo" "cy"\n', 'a"l-bo,bo-cy'),
        ('"Al" Li\tbo\nbo\tc"y\n', '"Al" Li-bo,bo-c"y'),
        ('from,to,note\n1,2,"one\n7,8"\n2,3,two\n', "1-2,2-3"),
        ('from,to\n"NA",ZA\n', "NA-ZA"),
    ],
    "headers": [
        ("one two\n1 2\n", "1-2"),
        ("al bo\n1 al\n2 bo\n", "al-bo,1-al,2-bo"),
        ("al bo\nbo cy\ncy 1\n1 2\n2 3\n", "al-bo,bo-cy,cy-1,1-2,2-3"),
        ("who,whom,score\nal,bo,3\nbo,cy,4\n", "al-bo,bo-cy"),
        ("node1 node2\nal bo\n", "al-bo"),
        ("node1 node2\nnode3 node4\n", "node1-node2,node3-node4"),
        ("0,1\n" + 8 * "al,bo\n", "al-bo"),
        ("0,1\n0,1\n1,2\n", "0-1,1-2", "--header"),
        ("Mail from Al to Bo\n\nsource target\n1 2\n", "1-2"),
        ("from,to\ntarget,source\nal,bo\n", "bo>al", "--directed"),
        ("# from May to June\n1 2 3 4\n", "1-2"),
        ("# third value ignored\n1 2 0\n", "1-2"),
        ("# time who whom\n9 1 2\n", "1-2", "--columns", "who,whom"),
        ("u v\nw x\n", "u-v,w-x"),
        ("user_id,friend_id\nal,bo\n", "al-bo"),
        ("source,target\nwalmart,target\n", "walmart-target"),
        ("who,whom\nal,bo\n", "al-bo", "--header"),
        ("from to\nto be\n", "from-to,to-be", "--no-header"),
        ("My friends, 2026\n\nfrom,to\nal,bo\n", "al-bo"),
        ("Made by,Al\nDate,2026\n\nfrom,to\nbo,cy\n", "bo-cy"),
        ("Friends\n\nal,bo\nbo,cy\n", "al-bo,bo-cy"),
        ("Friends in the year 2026\nfrom to\n1 2\n", "1-2"),
        ("Friends\nwho,whom\n1,2\n2,3\n", "1-2,2-3"),
        ("from, to\nal bo\nbo cy\n", "al-bo,bo-cy"),
        ("to,from\n1 2\n2 3\n", "2>1,3>2", "--directed"),
        ("# target source\n1 2\n", "2>1", "--directed"),
        ("#made by x\n#node1\tnode2\tscore\nal\tbo\t1\n", "al-bo"),
        ("#who\twhom\nal\tbo\nbo\tcy\n", "al-bo,bo-cy", "--header"),
        ("# node1 node2\n1 2\n2 3\n", "1-2,2-3", "--header"),
        ("# my graph\n7 9\n1 2\n", "1-2", "--header"),
        ("#time,who,whom\n9,1,2\n", "1-2"),
        ("#source,target\nal,bo\n", "al-bo"),
    ],
    "columns": [
        ("time,ToNodeId,FromNodeId\n9,1,2\n", "2>1", "--directed"),
        ("source_name,source_id,target_id,target_name\nal,1,2,bo\n", "al-bo"),
        (":TYPE,:START_ID,:END_ID\nKNOWS,1,2\n", "1-2"),
        (":START_ID(P),:END_ID(F)\n1,1\n", "left:1-right:1"),
        ("timestamp,who,whom\n1600000000,5,6\n1600000100,6,7\n", "5-6,6-7"),
        ("date,who,whom\n2026-01-01,al,bo\n", "al-bo"),
        ("id,friend,time\n11,5,9\n25,6,9\n", "11-5,25-6"),
        ("id,friend_id,group_id\n11,5,9\n11,6,9\n", "11-5,11-6"),
        ('"","Var1","Var2","Freq"\n"1","al","bo",0\n"2","bo","cy",2\n', "bo-cy"),
        (9 * "1 100005123456789000\n", "1-100005123456789000"),
        (f"{10**18} {2 * 10**18}\n{3 * 10**18} 1\n", f"{10**18}-{2 * 10**18},1-{3 * 10**18}"),
        ("level_0,level_1,0\nal,bo,1\n", "al-bo"),
        ("user_id,friend_id,group_id\n11,5,9\n25,6,9\n", "11-5,25-6"),
        ("_id,_start,_end\n7,1,2\n", "1-2"),
        ("who,whom,start,end\n1,2,1999,2004\n", "1-2"),
        (",0,1\n0,5,6\n1,6,7\n2,7,8\n", "5-6,6-7,7-8"),
        ("Unnamed: 0,who,whom\n0,5,6\n1,6,7\n", "5-6,6-7"),
        ("from to\n1 al bo\n2 bo cy\n", "al-bo,bo-cy"),
        ("from to time\n1 2 2026-01-01 12:00\n2 3 2026-01-02 12:00\n", "1-2,2-3"),
        ("from to\n5 6 1\n6 7 1\n", "5-6,6-7"),
        ("source,target,who,whom\n1,2,al,bo\n", "bo>al", "--columns", "Whom,who", "--directed"),
        ("k,who,whom\nx,al,bo\n", "al-bo", "--columns", "who,whom"),
        ("a pp b\nb pp c\n", "a-b,b-c", "--columns", "1,3"),
        ("1 2 3 4\n2 3\n", "1-2,2-3", "--format", "edges"),
        ("1 2 0.5\n2 3\n3 4 # a note\n", "1-2,2-3,3-4"),
        ("1,2,7\n2,3,\n", "1-2,2-3"),
    ],
    "weights": [
        ("from;to;weight\n1;2;0,0\n2;3;0,5\n3;4;-0e0\n4;5;\n", "2-3,4-5"),
        ("1 2 {'weight': 0}\n2 3 {'time': 0}\n3 4 {}\n", "2-3,3-4"),
        ("1\t2\t{'a': 1, 'weight': 0}\n2\t3\t{'weight': np.float64(0.0)}\n3\t4\t{}\n", "3-4"),
        (40 * "1 2 {'a': 0, 'weight': 1}\n" + 40 * "2 3 {'weight': 0, 'a': 1}\n", "1-2"),
        ("from,to,time\n1,2,0\n", "1-2"),
    ],
    "ids": [
        ("007 7\n+7 18446744073709551616\n", "007-7,+7-18446744073709551616"),
        ("2147483647 2147483648\n", "2147483647-2147483648"),
        ("1.000000000000000000e+00 2.50e+01\n1.0E7 1.234567E7\n", "1-25,10000000-12345670"),
        ("4000000000.0 1.2e+07\n", "4000000000-12000000"),
        ('"from","to"\n"1.0","2"\n"2.0","1e+05"\n', "1-2,2-100000"),
        ("704.0001 2.0\n704.0010 2\n", "704.0001-2.0,704.0010-2"),
        ("al 2.0\nal bo\nal cy\nNone al\n", "al-2.0,al-bo,al-cy,None-al"),
        ("1.000 2.000\n", "1-2"),
        ("12e45 1\n1 2\n", "12e45-1,1-2"),
        ("1,2\n2,NA\n,3\n4\n#N/A,5\n2,3\n", "1-2,2-3", "--skip-missing"),
        ("NA 2.0\n1 2\n", "NA-2.0,1-2", "--literal-ids"),
    ],
    "comments": [
        ("#a long remark\n" * 100000 + "Al Li,Bo\n", "Al Li-Bo"),
        ("#1 2\n2 3\n%4 5\n", "2-3"),
        ("# al bo\nbo cy\n#not an edge\n", "bo-cy"),
        ("al\t#go\n#go\tbo\n", "al-#go,#go-bo", "--no-comments"),
        ("al\t#go\n#go\tbo\n", "al-#go", "--comments"),
    ],
    "direction": [
        ("# Directed graph\n1 2\n", "1>2"),
        ("#x\n# Directed graph\nfrom to\n1 2\n", "1>2"),
        ("# Directed graph\n1 2\n", "1-2", "--undirected"),
        ("# Undirected graph\n1 2\n", "1>2", "--directed"),
        ("% asym unweighted\n1 2\n2 1\n", "1-2"),
        ("% asym unweighted\n1 2\n2 1\n", "1>2,2>1", "--directed"),
        ("% bip unweighted\n1 1\n", "left:1-right:1"),
        ("# A directed network\n1 2\n", "1>2", "--directed"),
        ("# Undirected graph\n# made from a directed one\n1 2\n", "1-2"),
        ("% sym dynamic\n1 2 +1\n1 2 -1\n", "1-2", "--format", "edges"),
        ("al al\n", "left:al-right:al", "--bipartite"),
        ("Source,Target,Type\n1,2,Directed\n", "1>2"),
    ],
    "parts": [
        ("who,whom\n1,2\n\ufeffwho,whom\n2,3\n", "1-2,2-3"),
        ("who,whom\nwho,whom\n1,2\n", "1-2"),
        ("Friends\n\nfrom,to\nal,bo\nFriends\n\nfrom,to\nbo,cy\n", "al-bo,bo-cy"),
        ("from,to\nal,bo\nweight,target,source\n1,cy,bo\n", "al>bo,bo>cy", "--directed"),
        ("1 2\n2 3\nsource,target\n3,4\n", "1-2,2-3,3-4"),
        (2 * (MATRIX + "coordinate pattern general\n2 2 1\n1 2\n"), "1>2"),
    ],
    "matrices": [
        (MATRIX + "coordinate pattern symmetric\n2 2 1\n2 1\n", "1>2,2>1", "--directed"),
        (MATRIX + "coordinate complex hermitian\n3 3 2\n2 1 0 1\n3 1 0 0\n", "1-2"),
        (MATRIX + "coordinate real general\n% 3 3 2\n2 1 5\n3 1 7\n", "2>1,3>1"),
        (MATRIX + "array real general\n2 2\n0\n1.5\n0\n0\n", "2>1"),
        (MATRIX + "array real symmetric\n3 3\n0\n1\n0\n0\n1\n0\n", "1-2,2-3"),
        (MATRIX + "array real skew-symmetric\n3 3\n0\n1\n2\n", "1-3,2-3"),
        (MATRIX + "coordinate pattern general\n% 2026 10 4\n3 3 1\n2 1\n", "2>1"),
        (MATRIX + "coordinate real general\n2 2 2\n1 2 0.0D+00\n2 1 1.0D0\n", "2>1"),
        ("3 3 1\n1 2\n", "1-2", ".mtx"),
        ("0 1 1\n1 0 0\n1 0 0\n", "1-2,1-3"),
        (",1,1,0\n0,,0,1e+00\n0,0,,0\n0,0,0,\n", "1>2,1>3,2>4"),
        ("0,1.0,0,\n0,0,1.0,\n0,0,0,\n", "1>2,2>3"),
        ("0 2 0 0\n0 0 .5 0\n0 0 0 7\n0 0 0 0\n", "1>2,2>3,3>4"),
        (",a,b\na,0,3\nb,3,0\n", "a-b"),
        ("Friends;;\n\n;a;b\na;NA;0,5\nb;;\n", "a>b"),
        (",0,1,2\n0,0,5,0\n1,0,0,0\n2,2,0,0\n", "0>1,2>0"),
        (",a,b,c\nc,1,0,0\nb,0,0,0\na,0,1,0\n", "a>b,c>a"),
        ("a,b,c\nFALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nFALSE,FALSE,FALSE\n", "a>b,b>c"),
        ("who,e,f,g\nal,1,0,0\nbo,0,0,1\n", "left:al-right:e,left:bo-right:g"),
        (",e,f,g\nal,3,0,0\nbo,0,2,0\n", "left:al-right:e,left:bo-right:f", "--format", "matrix"),
        ("0 1 0 0\n0 0 0 0\n0 0 1 0\n", "left:1-right:2,left:3-right:3", "--bipartite"),
        ("% x\n3 1 111 2\n9 9 9 2 5\n% y\n9 9 9 1 5\n9 9 9\n", "1-2", ".METIS"),
    ],
    "documents": [
        (
            GRAPHML.format(
                f'<edge source="a" target="b">{ONE}</edge><edge source="b" target="c"/>'
            ),
            "a-b",
        ),
        (
            GRAPHML.format(
                f'<edge source="a" target="b">{ONE}</edge>'
                f'<edge source="b" target="c" directed="true">{ONE}</edge>'
            ),
            "a>b,b>a,b>c",
        ),
        (
            '<graphml><graph edgedefault="undirected"><node id="a"><graph edgedefault="directed">'
            '<edge source="b" target="c"/></graph><data key="x"><edge source="x" target="y"/>'
            '</data></node><edge source="a" target="b"/></graph></graphml>',
            "a>b,b>a,b>c",
        ),
        (
            b'<?xml version="1.0" encoding="ISO-8859-1"?><gexf><graph defaultedgetype="directed">'
            b'<edge source="\xe9" target="b"/><edge source="b" target="NA" type="mutual"/>'
            b"</graph></gexf>",
            "é>b,b>NA,NA>b",
        ),
        ("graph [ edge [ source 1 target 2 directed 1 ] ]", "1>2"),
        ('graph [ edge [ source "a&amp;b&c" target "&#xE9;" ] ]', "a&b&c-é"),
        ("graph [ edge [ source 2 target 1 ] ]", "2>1", "--directed"),
        ("*Vertices 3\n*Edges\n1 2\n*Arcs\n2 3\n", "1>2,2>1,2>3"),
        ("*Vertices 3\n*Arcs :1 \"likes\"\n1 2\n*Arcs\n2: 2 3\n", "1>2,2>3"),
        ("*Vertices 3 1\n1 a\n2 x\n3 y\n*Edges\n1 2\n3 1\n", "left:a-right:x,left:a-right:y"),
        ("*Vertices 3 1\n*Matrix\n0 1\n", "left:1-right:3"),
        ("*Network a\n*Vertices 2\n*Edges\n1 2\n*Partition b\n*Vertices 2\n1\n7\n", "1-2"),
    ],
    "lists": [
        ("1: [2, 3]\n2: []\n", "1-2,1-3", "--format", "adjacency"),
        ("1\t2,3\n", "1-2,1-3", "--format", "adjacency"),
        ("node,friends\n1,2,3\nnode,friends\n2,4,,\n", "1-2,1-3,2-4", ".adjlist"),
        ("Al Li: Bo Wu, Cy\nCy:\n", "Al Li-Bo Wu,Al Li-Cy", ".adjlist"),
        ("x:a x:b x:c\nx:b x:c\n", "x:a-x:b,x:a-x:c,x:b-x:c", ".adjlist"),
        ("Al Li: Bo Wu\nBo Wu:\n", "Al Li-Bo Wu", ".adjlist"),
        ("x:a x:b\nx:b\n", "x:a-x:b", ".adjlist"),
        ("#make.py\n# GMT Mon Jan  5\n# \nal bo cy\n", "al-bo,al-cy", ".adjlist"),
    ],
}

# The text, what the message must hold, and then any options.
REFUSALS = [
    ("1 2\n2 3\n4\n", ":3: .*--skip-missing"),
    ("1\t2\t5\n2\t3\t5\n3\t\t5\n", ":3: .*--skip-missing"),
    *((f"1,2\r\n\r\n2,{word}\r\n", ":3: .*--skip-missing") for word in ["", "NULL", "None"]),
    ("al,bo\nbo,\\N\n", ":2: .*--skip-missing"),
    ("\t2\n2\t3\n3\t4\n", ":1: .*--skip-missing"),
    (",bo,x\nal,cy,y\n", ":1: .*--skip-missing"),
    ("1,2\n#REF!,3\n", ":2: .*--skip-missing"),
    ('1,2\n"1,200",3\n', ":2: .*thousands"),
    ("1;2\n1.000;3\n", ":2: .*thousands"),
    ('"1","2"\n"2","NA"\n', ":2: .*--skip-missing"),
    ('from,to\n"a\nb",c\nd\n', ":4: "),
    *(
        (f"1;2\n3;{number}\n", ":2: .*rounded")
        for number in ["1,00005E+14", "1E+14", "1.23457e+06", "1.23E+05", "9007199254740993.0"]
    ),
    ("al\t#go\n#go\tal\n", ":2: .*--no-comments"),
    ("#go\tal\n#c\tbo\n", ":1: .*--no-comments"),
    ("#go\tal\n#c\tbo\n", ":1: .*--no-comments", ".adjlist"),
    ("1 2\n" * 99999 + "1 2 3\n", ":100000: .*--format adjacency"),
    ("al bo cy\nbo cy\n", ":2: .*--format adjacency"),
    ("node,friends\n1,2,3,4\n2,3,,\n", ":3: .*--format adjacency"),
    ("from,to\nal,bo\nLi, Al,cy\n", ":3: .*fields"),
    ("a,b;c,d\ne,f;g,h\n", "--separator"),
    ("people,people\nwho,whom\n1,2\n2,3\n", ":2: .*--header"),
    ("to be\nfrom to\n", ":2: .*--no-header"),
    ("0,al,bo\n1,bo,cy\n", ":1: .*--columns 2,3"),
    ("id,who,whom\n1,5,6\n2,6,7\n", ":2: .*--columns 2,3"),
    ("from to\n1 5 6\n2 6 7\n", ":2: .*--columns 2,3"),
    ("1\t2,3,4\n2\t3\n", "--format adjacency"),
    ("1:2,3\n2:1,3\n", "--format adjacency"),
    ('id,friends\n1,"[2, 3]"\n', "--format adjacency"),
    ("5 10\n" + "".join(f"{i} {j}\n" for i in range(5) for j in range(i)), ":1: .*--header"),
    ("".join(f"{i},{i**2 % 37},{i**3 % 37}\n" for i in range(40)), "--columns 2,3"),
    ("from to weight\n" + "".join(f"{99 - i} 5 {i} 1\n" for i in range(40)), "--columns 2,3"),
    ("0 2\n1 {}\n2 {}\n", ":2: .*write_edgelist", ".adjlist"),
    ("id,user_id,friend_id\n11,5,6\n25,6,7\n", ":2: .*--columns 2,3"),
    ("edge_id,who,whom\n10,5,6\n11,6,7\n", ":2: .*--columns 2,3"),
    ("ACTIONID,USERID,TARGETID\nf3a,5,6\nc07,6,7\n", ":2: .*--columns 2,3"),
    ('"1" 5 6\n"2" 6 7\n', ":1: .*--columns 2,3"),
    ("2026-01-01,al,bo\n2026-01-01,bo,cy\n", ":1: .*dates.*--columns"),
    ("0 0 1 2 3 4 5 5\n1 2 2 3 4 5 6 7\n", "transpose"),
    ("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", "brackets"),
    ("".join(f"12,10000512345678{i}000\n" for i in range(1, 4)), "rounded.*--literal-ids"),
    ("1 -> 2\n", "--columns 1,3"),
    ("(1, 2)\n(2, 3)\n", "brackets"),
    ("0 1 1\n1 0 0\n1 0 0\n", "matrix.*--columns", "--format", "edges"),
    ("0 1 1 0\n1 0 0 1\n1 0 0 1\n", "3 rows and 4 columns.*--bipartite"),
    (",X1,X2,X3\n1,0,1,1\n2,1,0,0\n3,1,0,0\n", "square.*--bipartite"),
    (",a,b,c\na,0,1,1\nb,1,0,0\nd,1,0,0\n", "different names"),
    (",e,f,g\nal,3,0,1\nbo,0,2,2\n", "--format matrix.*--columns"),
    (",a,b\na,0,NA\nb,1,0\n", ":2: .*--skip-missing"),
    (",a,b\na,0,1\nb,1,0,1\n", ":3: .*too long", "--format", "matrix"),
    (",a,b\na,0,x\nb,1,0\n", ":2: 'x' is no number", "--format", "matrix"),
    (",a,b,c\na,0,one,1\nb,1,0,0\nc,1,0,0\n", ":2: 'one' is no number"),
    (",e,f,g,note\nal,1,0,0,x\nbo,0,1,1,\ncy,1,1,0,\n", "--format matrix"),
    ("0,1,1,0\n1,0,x,1\n1,0,0,1\n", "--format matrix"),
    ("Id,Label\nn0,Al\nn1,Bo\n", "--nodes"),
    ("node\tblock\n1\t1\n2\t1\n3\t2\n", "--nodes"),
    ("Al Li e1 {'a': 1, 'b': 2}\nBo Wu e1 {'a': 1, 'b': 2}\n", ":1: .*spaces"),
    ("0 2\n1 {}\n2 {}\n", ":2: .*multi-line adjacency"),
    ("# A directed network\n1 2\n", "--directed or --undirected"),
    ("# directed: false\n1 2 3\n", "--directed or --undirected", ".adjlist"),
    ("% sym dynamic\n1 2 +1\n1 2 -1\n", "dynamic.*--format edges"),
    ("from,to\n1,2\n", "no column is named 'x'", "--columns", "x,to"),
    ('a,b\n"c,d\n', ":2: a quote"),
    ('"a\n"\n1 2\n"\n', ":4: a quote"),
    ("1 2\n2 3\0\0\n", ":2: .*NUL"),
    ("1 2\n".encode("utf-16-le"), "UTF-16"),
    ("1 2\n".encode("utf-16")[:-1], "truncated"),
    ("from,to\n", "no edges"),
    ("# Directed graph\n1 2\n# Undirected graph\n2 3\n", ":3: .*--undirected"),
    ("Source,Target,Type\n1,2,Directed\n2,3,Undirected\n", ":3: .*--undirected"),
    ("1 2\n% bip\n2 3\n", ":2: .*--bipartite"),
    (MATRIX + "coordinate pattern general\n2 2 1\n1 3\n", ":3: .*from 1 to 2"),
    (MATRIX + "coordinate pattern general\n2 2 99\n" + "1 2\n" * 50 + "0 1\n" * 49, ":53: "),
    (MATRIX + "coordinate pattern general\n2 2 50\n" + "1 2\n" * 99, ":53: .*more entries"),
    (MATRIX + "coordinate pattern general\n2 2 2\n1 2\n", "truncated"),
    (MATRIX + "coordinate pattern\xa0general\n2 2 1\n1 2\n", "banner.*--directed"),
    ("3 2\n2\n1 3\n", "truncated", ".graph"),
    ("1 2\n2 3\n", "--format edges", ".graph"),
    ("# x\ngraph [\n node [ id 1 ]\n]\n", "only nodes"),
    ('Creator "x"\r\nVersion 1\r\ngraph\r\n[\r\n', "GML is truncated"),
    ("graph [\nedge [ source 1 ]\n]", ":2: an edge has no target"),
    ('graph [ a "\n" edge [ source 1 target ] ]', ":2: a key has no value"),
    ("graph [ ]\ngraph [ ]", ":2: a second graph"),
    ("graph [ directed yes ]", "1 or 0"),
    ("graph [ edge [ source 1 target 2 ] ]", "one id space", "--bipartite"),
    (f'graph [ node [ id 1 label "{"x" * 32769}" ] ]', "limit of 32768"),
    ("1 2\n", "key of GML", ".gml"),
    ('<?xml version="1.0"?>\n<!-- x -->\n<graphml>\n', "XML is truncated"),
    ("\n<graphml>\n<graph></graphml>", ":3: .*mismatched tag"),
    ("<graphml><graph/>\n<graph/></graphml>", ":2: a second graph"),
    ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
    ("<gexf><graph>\n<node/></graph></gexf>", ":2: a node has no id"),
    ('<gexf><graph defaultedgetype="both"/></gexf>', "not known"),
    ("<gexf/>", "root element", "--format", "graphml"),
    ("% x\n*Vertices 2\n1 a\n", "only nodes"),
    ("*Vertices 2\n*Edges\n1 3\n", ":3: .*from 1 to 2"),
    ("*Vertices 2\n*Edges\n1\n", ":3: .*from 1 to 2"),
    ("*Vertices 3 2\n*Edges\n1 2\n", ":3: .*one mode"),
    ("*Vertices 2\n*Matrix\n0 1\n1\n", "truncated"),
    ("*Vertices 2\n*Edges\n1 2\n*Network b\n", ":4: a second graph"),
    ("*Vertices 2\n*Events\n", "section"),
    (f"*Vertices {10**15}\n", "limit"),
    ("digraph G {\n a -> b\n}\n", "Graphviz"),
    ('{\n "nodes": []\n}\n', "JSON"),
    ("c x\np edge 2 1\ne 1 2\n", "DIMACS"),
    ("<!DOCTYPE html>\n<html lang=en>\n", "web page"),
]


def arguments(sbm, text, options):
    suffix = next((option for option in options if option[0] == "."), ".txt")
    return [save(sbm, text, suffix), *(option for option in options if option != suffix)]


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=f"{kind}-{number}")
        for kind, cases in READINGS.items()
        for number, case in enumerate(cases)
    ],
)
def test_reading(sbm, case):
    text, edges, *options = case
    graph = read(sbm, *arguments(sbm, text, options))
    assert (graph.edges, graph.directed) == parse(edges)


@pytest.mark.parametrize("case", REFUSALS, ids=range(len(REFUSALS)))
def test_refusal(sbm, case):
    text, words, *options = case
    path, *options = arguments(sbm, text, options)
    message = refusal(sbm, path, *options)
    assert str(path) in message
    assert re.search(words, message)


def test_archives_are_refused_with_a_command_that_works(sbm):
    member = save(sbm, "1 2\n")
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(member, "edges")
    tar = sbm.folder / "it's $(a) tar"
    tar.write_bytes(COMPRESSORS["gzip"](packed.getvalue()))
    command = re.search(r"tar archive.*: (tar .*) MEMBER", refusal(sbm, tar)).group(1)
    assert execute(["sh", "-c", command + " edges"]).stdout == "1 2\n"

    with zipfile.ZipFile(sbm.folder / "zipped", "w") as archive:
        archive.write(member, "edges")
    assert "zip archive" in refusal(sbm, "zipped")


def test_each_input_has_its_own_dialect(sbm):
    parts = ["", "# Directed graph\n1\t2\n", "x,target,source\n,3,2\n", "3 al\n".encode("utf-16")]
    graph = read(sbm, *(save(sbm, part) for part in parts), "-", stdin="al;bo")
    assert (graph.edges, graph.directed) == parse("1>2,2>3,3>al,al>bo")


def test_an_empty_part_with_a_header_adds_no_edge(sbm):
    parts = [save(sbm, "user_id,friend_id\n" + rows) for rows in ("", "1,2\n", "")]
    assert read(sbm, *parts).edges == parse("1-2")[0]


def test_a_part_without_the_header_that_moved_the_columns(sbm):
    parts = [save(sbm, "time,from,to\n9,1,2\n"), save(sbm, "9,2,3\n")]
    assert re.search(f"{parts[1]}:1: .*--columns", refusal(sbm, *parts))
    assert read(sbm, *parts, "--columns", "2,3").edges == parse("1-2,2-3")[0]


@pytest.mark.parametrize(
    "edges, nodes, count",
    [
        ("1 2\n", "1\n3\n", 3),
        ("1 2\n", "Id,Label\n", 2),
        ("1 2\n", "# truth\n1\t0\n3\t1\n", 3),
        ("1 2\n", "name,id\nal,1\ncy,3\n", 3),
        ("1 2\n", "who\n1\n3.0\n3\n", 3),
        ("al bo\n", "node\nal\ncy\n", 3),
        ("Al Li,Bo Wu\n", "Al Li\nCy Wu\nCy Li\n", 4),
        ("% bip\n1 1\n", "left:1\nright:2\n", 3),
        ("from,to,weight\n1,2,1\n3,4,0\n", "", 4),
    ],
)
def test_nodes_without_edges(sbm, edges, nodes, count):
    assert read(sbm, save(sbm, edges), "--nodes", save(sbm, nodes)).nodes == count


def test_the_summary_says_how_the_input_was_read(sbm):
    text = "# Directed graph\nweight;to;from\n1;2;1\n0;3;1\n\n1;NA;1\n2;2.0;1\n"
    summary = read(sbm, save(sbm, COMPRESSORS["xz"](text.encode())), "--skip-missing").summary
    for words in [
        *("xz", "edge list", "semicolons", "a header", "3 (from) and 2 (to)", "weights ignored"),
        *("declared directed", "Lines read: 7", "header: 3", "missing id: 1", "skipped: 1"),
    ]:
        assert words in summary


def test_messages_cannot_drive_the_terminal(sbm):
    assert "\\x1b[2J\\xff" in refusal(sbm, save(sbm, b"1 2\n\x1b[2J\xff\n"))
    summary = read(sbm, save(sbm, "\x1b[2Jwho,whom\n1,2\n", "\x1b[1m")).summary
    assert "\x1b" not in summary and "\\x1b[2Jwho" in summary


def test_public_samples(sbm, test_data):
    folder = test_data / "formats"
    with (folder / "expected.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        line = [folder / row["file"], *row["options"].split()]
        if row["refusal_holds"]:
            assert row["refusal_holds"] in refusal(sbm, *line).replace(str(line[0]), "")
        else:
            graph = read(sbm, *line)
            expected = (int(row["nodes"]), int(row["edges"]), row["kind"] == "directed")
            assert (graph.nodes, len(graph.edges), graph.directed) == expected, row["file"]


def test_samples_of_exports(sbm, test_data):
    folder = test_data / "formats" / "exports"
    rows = read_table(folder / "expected.tsv")
    assert rows
    for row in rows:
        line = [*(folder / name for name in row["files"].split()), *row["options"].split()]
        outcome = sbm.run("ingest", "-qo", sbm.fresh_path(), *line, status=None)
        if outcome.status:
            message = refusal(sbm, *line).replace(str(line[0]), "")
            assert row["or_refusal_holds"] and row["or_refusal_holds"] in message, row["files"]
        else:
            graph = read(sbm, *line)
            found = (str(graph.nodes), str(len(graph.edges)), graph.directed)
            assert found == (row["nodes"], row["edges"], row["kind"] == "directed"), row["files"]
