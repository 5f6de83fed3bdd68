"""Times a whole NUFFT, from points and values to the result, in single precision on two threads."""
import json
import sys
import time

import ducc0
import finufft
import numpy as np

folder = sys.argv[1]


def by_finufft():
    plan = finufft.Plan(kind, modes, eps=tolerance, dtype="complex64", nthreads=2)
    plan.setpts(*axes)
    return plan.execute(values)


def by_ducc0():
    shared = {"coord": points, "epsilon": tolerance, "nthreads": 2}
    if kind == 2:
        return ducc0.nufft.u2nu(grid=values, forward=True, **shared)
    return ducc0.nufft.nu2u(points=values, forward=False, out=np.empty(modes, "complex64"), **shared)


for line in sys.stdin:
    request = json.loads(line)
    if "modes" in request:
        kind, modes, tolerance = request["type"], tuple(request["modes"]), request["tolerance"]
        points = np.fromfile(f"{folder}/points", "float32").reshape(-1, len(modes))
        axes = [np.ascontiguousarray(axis) for axis in points.T]
        values = np.fromfile(f"{folder}/values", "complex64")
        values = values if kind == 1 else values.reshape(modes)
        print(json.dumps({}), flush=True)
        continue
    start = time.perf_counter()
    result = {"FINUFFT": by_finufft, "ducc0": by_ducc0}[request["library"]]()
    milliseconds = 1000 * (time.perf_counter() - start)
    result.tofile(f"{folder}/{request['library']}")
    print(json.dumps({"milliseconds": milliseconds}), flush=True)
