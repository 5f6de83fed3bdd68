"""Times a sort, a scan, a sparse product or an FFT in CuPy. Only NumPy, standing in, has run it."""
import json
import sys
import time

# The first request says whether NumPy will do, and its answer names the library.
may_use_numpy = json.loads(sys.stdin.readline())["mayUseNumpy"]
library = None
try:
    import numpy as np

    if may_use_numpy:
        import numpy as cp
        from scipy.sparse import csr_matrix

        library, to_host, wait = "NumPy", np.asarray, lambda: None
    else:
        import cupy as cp
        from cupyx.scipy.sparse import csr_matrix

        library, to_host, wait = "CuPy", cp.asnumpy, cp.cuda.runtime.deviceSynchronize
except ImportError:
    pass
print(json.dumps({"library": library}), flush=True)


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
    answer = {}
    if "prepare" in request:
        work = prepare(request["prepare"])
        to_host(work()).tofile(f"{sys.argv[1]}/result")
    elif "repeats" in request:
        start = time.perf_counter()
        for _ in range(request["repeats"]):
            work()
        wait()
        answer["milliseconds"] = 1000 * (time.perf_counter() - start)
    print(json.dumps(answer), flush=True)
