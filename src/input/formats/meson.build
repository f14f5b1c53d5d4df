sources += files('reader.c', 'edge_list.c', 'adjacency.c', 'matrix_market.c', 'metis.c')
sources += files('matrix.c', 'node_list.c')
sources += files('records.c', 'labels.c', 'document.c', 'item.c', 'gml.c', 'pajek.c')
sources += files('xml.c', 'xml_elements.c', 'graphml.c', 'gexf.c')
