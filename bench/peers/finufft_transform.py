"""Times FINUFFT's set-points and execute steps in the precision and with the threads asked for."""
import json
import sys
import time

import finufft
import numpy as np

folder = sys.argv[1]
for line in sys.stdin:
    request = json.loads(line)
    if "modes" in request:
        modes = tuple(request["modes"])
        real, dtype = ("float64", "complex128") if request.get("double") else ("float32", "complex64")
        points = np.fromfile(f"{folder}/points", real).reshape(-1, len(modes))
        axes = [np.ascontiguousarray(axis) for axis in points.T]
        values = np.fromfile(f"{folder}/values", dtype)
        values = values if request["type"] == 1 else values.reshape(modes)
        plan = finufft.Plan(
            request["type"], modes, eps=request["tolerance"], dtype=dtype, nthreads=request.get("threads", 2)
        )
        plan.setpts(*axes)
        result = plan.execute(values)
        result.tofile(f"{folder}/result")
        print(json.dumps({"version": finufft.__version__}), flush=True)
        continue
    start = time.perf_counter()
    if request["step"] == "points":
        plan.setpts(*axes)
    else:
        plan.execute(values, result)
    print(json.dumps({"milliseconds": 1000 * (time.perf_counter() - start)}), flush=True)
