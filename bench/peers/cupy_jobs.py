"""Times a sort, a scan, a sparse product or an FFT in CuPy. It has not been run: it needs CUDA."""
import json
import sys
import time

import numpy as np

try:
    import cupy as cp
    from cupyx.scipy.sparse import csr_matrix
except ImportError:
    cp = None


def load(name, dtype):
    return cp.asarray(np.fromfile(f"{sys.argv[1]}/{name}", dtype))


def prepare(job):
    x = load("x", np.float32)
    if job == "SpMV":
        parts = load("weights", np.float32), load("columns", np.int32), load("rowStarts", np.int32)
        matrix = csr_matrix(parts, shape=(len(x), len(x)))
        return lambda: matrix @ x
    function = {"sort": cp.sort, "scan": cp.cumsum, "FFT": lambda v: cp.fft.fft(v.view(cp.complex64))}[job]
    return lambda: function(x)


for line in sys.stdin:
    request = json.loads(line)
    answer = {"available": cp is not None}
    if "prepare" in request:
        work = prepare(request["prepare"])
        work().get().tofile(f"{sys.argv[1]}/result")
    elif "repeats" in request:
        start = time.perf_counter()
        for _ in range(request["repeats"]):
            work()
        cp.cuda.Device().synchronize()
        answer["milliseconds"] = 1000 * (time.perf_counter() - start)
    print(json.dumps(answer), flush=True)
