"""Result files whose numbers are made here."""

import json

JITTER = [1, 1.004, 0.996, 1.002, 0.998]


def repeats(ms, count=5, sweep="s", machine=None, seconds=0, transitions=100, extra=None, **config):
    config = {"backend": "native", "env": "hypergrid", "loss": "tb", "compile": "eager", "batch_size": 32} | config
    return [
        {
            "id": f"{sweep}-{ms}-{index}-" + "-".join(map(str, config.values())),
            "status": "completed",
            "config": config | {"warmup_iters": 0, "n_iterations": 20},
            "settings": {"sweep": sweep, "repeat": index},
            "machine": {"cpu": "Test CPU", "cores": 2, "torch": "2.10.0", "load_1min": 0.1} | (machine or {}),
            "compiled": {"seconds": seconds},
            "timed": {
                "ms": [ms * factor] * 20,
                "loss": [20 - step for step in range(20)],
                "transitions": [transitions] * 20,
                "phases": {"sample": [1] * 20, "backward": [ms * factor - 1] * 20},
            },
            "quality": {
                "history": [{"iteration": 10 * k, "seconds": k * ms / 100, "l1": 1 - 0.4 * k} for k in range(3)]
            },
            "profile": {"steps": 2, "operators": [{"name": "aten::mm", "calls": 2, "self_cpu_us": 2000 * ms}]},
        }
        | (extra or {})
        for index, factor in enumerate(JITTER[:count])
    ]


def save(gfnprof, *cases, name="runs.json"):
    runs = [run for case in cases for run in case]
    (gfnprof.home / name).write_text(json.dumps({"format": "gfnprof", "version": 1, "runs": runs}))
    return name
