/** The graph a>b=1.5, b>c=2 with a fourth, isolated node, in the formats that have node records. */
export const documents = {
  gexf: `<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz">
<graph>
<attributes class="edge"><attribute id="0" title="km" type="float"><default>9</default></attribute></attributes>
<nodes count="4"><node id="a"><viz:size value="3"/></node><node id="b"/><node id="c"/><node id="d"/></nodes>
<edges count="2">
<edge source="a" target="b" weight="1.5"><attvalues><attvalue for="0" value="7"/></attvalues></edge>
<edge source="b" target="c" weight="2"/>
</edges>
</graph>
</gexf>
`,
  graphml: `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d0" for="node" attr.name="weight"><default>5</default></key>
<key id="d1" for="edge" attr.name="Weight"><default>2</default></key>
<key id="d2" for="edge" attr.name="km"><default>9</default></key>
<graph edgedefault="undirected">
<edge source="a" target="b"><data key="d1"> 1.5 </data><data key="d2"><![CDATA[7]]></data></edge>
<edge source="b" target="c"/>
<node id="a"><data key="d0">8</data></node><node id="b"/>
<node id="c"><graph><node id="d"/></graph></node>
</graph>
</graphml>
`,
  gml: `# comment with "a quote
Creator "someone [2006]"
graph
[
  node [ id "a" label "two
lines # ]" graphics [ id 9 ] ]
  node [ id "b" ] node [ id "c" ] node[id "d"]
  edge [ source "a" target "b" value 1.5 km 7 graphics [ weight 4 ] ]
  edge [ value 2 target "c" source "b" km 9 ]
]
`,
  json: `{
"nodes": [{"id": "a", "size": NaN}, {"id": "b"}, {"id": "c"}, {"id": "d"}],
"links": [
{"source": "a", "target": "b", "value": 8, "weight": 1.5, "km": 7},
{"source": "b", "target": "c", "weight": 2, "km": 9}
]}
`,
};

export const lineFormats = {
  mtx: '%%MatrixMarket matrix coordinate real general\n% note\n3 3 2\n1 2 1.5\n2 3 2e0\n',
  dimacs: 'c note\np sp 3 2\na 1 2 1.5\na 2 3 2\n',
  metis: '4 2 1\n2 1\n1 1 3 2\n2 2\n\n',
  csv: 'Title\nsource;target;weight\n"a";b;1,5\nb;"c";2\n',
  tsv: '# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n2\t30\n',
  matrix: ',a,b,c\na,0,1.5,\nb,0,0,2\nc,0,0,0\n',
  pajek: '*Vertices 3\n1 "a b" 0.1 0.2\n*Arcs\n1 2 1.5\n*Edgeslist\n2 3 1\n',
  sif: 'a pp b c\nd\n',
  dot: 'digraph { node [k="x"]; a -> {b c} [weight=1.5] /* note */ d }\n',
  edgelist: "a b {'weight': 1.5}\nb c {}\n",
};
