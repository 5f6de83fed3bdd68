"""Times scipy's or ducc0's FFT in single precision on two threads."""
import json
import sys
import time

import ducc0
import numpy as np
from scipy.fft import fftn

folder = sys.argv[1]
for line in sys.stdin:
    request = json.loads(line)
    if "shape" in request:
        values = np.fromfile(f"{folder}/values", np.complex64).reshape(request["shape"])
        reused = np.empty_like(values)
        fftn(values.astype(np.complex128)).tofile(f"{folder}/spectrum")
        print(json.dumps({}), flush=True)
        continue
    start = time.perf_counter()
    if request["library"] == "ducc0":
        spectrum = ducc0.fft.c2c(values, out=reused, nthreads=2)
    else:
        spectrum = fftn(values, workers=2)
    milliseconds = 1000 * (time.perf_counter() - start)
    assert spectrum.dtype == np.complex64
    print(json.dumps({"milliseconds": milliseconds}), flush=True)
