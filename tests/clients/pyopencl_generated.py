#!/usr/bin/python3
"""Generated kernels share a name, a line number and, in Python, a native stack. Each one's mistake
must still be a finding of its own, and repeats must still fold."""

import json
import os
import sys
import tempfile

with tempfile.NamedTemporaryFile("r") as findings:
    os.environ["BELAY_JSON"] = findings.name
    import pyopencl as cl

    ctx = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(ctx)
    buffer = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 4)
    sources = [f"kernel void generated(global int *a) {{ a[0] = a[{at}]; }}" for at in (1, 2, 1)]
    for source in sources:
        cl.Program(ctx, source).build().generated(queue, (1,), (1,), buffer).wait()
    found = [(each["kernel"]["source"], each["count"]) for each in map(json.loads, findings)]

print(found)
sys.exit(found != [(sources[0], 2), (sources[1], 1)])
