"""Times NumPy on one job of the benchmark. Files go to the current folder."""
import os, sys, time
import numpy as np


def report(run, way="", before=None):
    best, start, runs = float("inf"), time.perf_counter(), 0
    while runs < 5 or time.perf_counter() - start < 0.5:
        if before:
            before()
        begin = time.perf_counter()
        run()
        best, runs = min(best, time.perf_counter() - begin), runs + 1
    print(best, way)


def random(shape, dtype="float64"):
    return (1 + 100 * np.random.default_rng().random(shape)).astype(dtype)


def count(text):
    return int(text[:-1]) << {"K": 10, "M": 20}[text[-1]] if text[-1] in "KM" else int(text)


def stencil(shape):
    u, out, i = random(shape), random(shape), slice(1, -1)
    inner, spare = out[i, i, i], np.empty([n - 2 for n in shape])

    def run():
        np.add(u[:-2, i, i], u[2:, i, i], out=spare)
        for v in u[i, :-2, i], u[i, 2:, i], u[i, i, :-2], u[i, i, 2:]:
            np.add(spare, v, out=spare)
        np.multiply(spare, 0.1, out=spare)
        np.multiply(u[i, i, i], 0.4, out=inner)
        np.add(inner, spare, out=inner)

    report(run)


def writing(write, sync, way):
    def run():
        with open("numpy", "wb") as f:
            write(f)
            f.flush()
            if sync:
                os.fsync(f.fileno())

    def remove():
        if os.path.exists("numpy"):
            os.remove("numpy")
        os.sync()

    report(run, way, remove)


def files(op, job):
    grid = random((256, 512, 512))
    if job.get("view") == "permuted":
        grid = grid.transpose(2, 0, 1)
    if op == "Save":
        writing(lambda f: np.savez(f, u=grid), True, "savez")
    elif op == "npy.Write":
        writing(lambda f: np.save(f, grid), False, "save")
    else:
        with open("numpy", "wb") as f:
            np.savez(f, u=grid) if op == "Load" else np.save(f, grid)
        os.sync()
        report(lambda: np.load("numpy")["u"] if op == "Load" else np.load("numpy"), "npz" if op == "Load" else "load")


def main(job):
    op = job["op"]
    shape = [count(n) for n in job.get("shape", job.get("len", "1")).split("x")]
    if op == "Copy" and "type" in job:
        axes = (2, 0, 1) if shape[-1] == 3 else (1, 2, 0) if shape[0] == 3 else None
        src = random(shape, job["type"]).transpose(axes)
        dst = src.copy()
        report(lambda: np.copyto(dst, src))
    elif op == "Combine":
        stencil(shape)
    elif op == "SumAxes":
        a, axis = random(shape), int(job["axis"])
        out = a.sum(axis)
        report(lambda: a.sum(axis, out=out))
    elif op == "Convert":
        dst, src = random(shape, job["to"]), random(shape, job["from"])
        report(lambda: np.copyto(dst, src, "unsafe"))
    elif op in ("Add", "Fill", "Equal", "Sum", "Min", "Max") and "len" in job:
        a, out = random(shape), random(shape)
        b = a.copy()
        report({"Add": lambda: np.add(a, b, out=out), "Fill": lambda: out.fill(1.5), "Equal": lambda: np.array_equal(a, b),
                "Sum": a.sum, "Min": a.min, "Max": a.max}[op])
    elif op in ("Save", "Load", "npy.Write", "npy.ReadFile") and job.get("into", "new") == "new" and job.get("view", "permuted") == "permuted":
        files(op, job)


if len(sys.argv) == 1:
    print(np.__version__)
else:
    main(dict(part.split("=") for part in sys.argv[1].split("/") if "=" in part))
