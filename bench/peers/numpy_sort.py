"""Times numpy.sort, which gives a new array, or with `inPlace` the sort alone."""
import json
import sys
import time

import numpy as np

assert int(np.__version__.split(".")[0]) >= 2, "older versions have no vectorised sort"
folder = sys.argv[1]
keys = np.fromfile(f"{folder}/keys", np.uint32) if sys.stdin.readline() else None
np.sort(keys).tofile(f"{folder}/sorted")
print(json.dumps({}), flush=True)
for line in sys.stdin:
    copy = keys.copy() if json.loads(line).get("inPlace") else None
    start = time.perf_counter()
    result = np.sort(keys) if copy is None else copy.sort()
    print(json.dumps({"milliseconds": 1000 * (time.perf_counter() - start)}), flush=True)
