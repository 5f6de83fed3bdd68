"""Times FINUFFT's set-points and execute steps in single precision with two threads."""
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
        points = np.fromfile(f"{folder}/points", np.float32).reshape(-1, len(modes))
        axes = [np.ascontiguousarray(axis) for axis in points.T]
        values = np.fromfile(f"{folder}/values", np.complex64)
        values = values if request["type"] == 1 else values.reshape(modes)
        plan = finufft.Plan(
            request["type"], modes, eps=request["tolerance"], dtype="complex64", nthreads=2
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
