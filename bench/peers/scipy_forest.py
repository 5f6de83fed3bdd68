"""Times scipy's minimum_spanning_tree on a CSR matrix that is built beforehand, untimed."""
import json
import sys
import time

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

folder = sys.argv[1]
for line in sys.stdin:
    request = json.loads(line)
    if "nodeCount" in request:
        n = request["nodeCount"]
        ends = [np.fromfile(f"{folder}/{name}", np.int32) for name in ("sources", "targets")]
        matrix = csr_array((np.fromfile(f"{folder}/weights", np.float64), tuple(ends)), shape=(n, n))
        print(json.dumps({"entries": matrix.nnz}), flush=True)
        continue
    working = matrix.copy()
    start = time.perf_counter()
    tree = minimum_spanning_tree(working, overwrite=True)
    milliseconds = 1000 * (time.perf_counter() - start)
    print(json.dumps({"milliseconds": milliseconds, "edges": tree.nnz, "total": tree.sum()}), flush=True)
