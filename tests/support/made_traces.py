"""Traces whose events are written here, with times in µs."""

import json


def call(name, start, duration, category="cpu_op", pid=100, tid=1, **args):
    event = {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start, "dur": duration}
    return {key: value for key, value in event.items() if value is not None} | {"args": args}


def scope(name, start, duration, **more):
    return call(name, start, duration, "user_annotation", **more)


def step(number, start, duration, **more):
    return scope(f"ProfilerStep#{number}", start, duration, **more)


def launched(
    name, at, start, duration, link, category="kernel", pid=100, device=0, stream=7, by="cudaLaunchKernel", **args
):
    """A call into the runtime of 5 µs, and its kernel."""
    kernel = call(name, start, duration, category, device, stream, correlation=link, **args)
    return [call(by, at, 5, "cuda_runtime", pid, correlation=link), kernel]


def document(events, rank=None, world_size=2, **header):
    job = {} if rank is None else {"distributedInfo": {"backend": "nccl", "rank": rank, "world_size": world_size}}
    return json.dumps({"schemaVersion": 1} | job | {"traceEvents": events} | header)


def save(gfnprof, events, name="trace.json", **header):
    path = gfnprof.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document(events, **header))
    return name


def report(gfnprof, arguments):
    return json.loads(gfnprof.call(f"trace {arguments} --json -")[0])


def by_name(rows, *keys):
    return {row["name"]: row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys) for row in rows}


def repairs_of(result):
    return {repair["kind"]: repair["count"] for repair in result["repairs"]}


def findings_of(result):
    return "\n".join(result["findings"])
