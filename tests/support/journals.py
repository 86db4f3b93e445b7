"""Journals as another program writes them."""

import json

STARTED = {"event": "started", "format": "gfnprof-events", "version": 1, "started": "2026-01-31T12:00:00.000000Z"}
FINISHED = {"event": "finished", "status": "completed"}


def iteration(ms=1, **fields):
    return {"event": "iteration", "ms": ms, **fields}


def lines_of(events):
    return b"".join(event if isinstance(event, bytes) else json.dumps(event).encode() + b"\n" for event in events)


def write_run(gfnprof, run_id, events, ending=(FINISHED,), **started):
    """An event that is bytes is written as it is."""
    journal = gfnprof.library / run_id / "events.jsonl"
    journal.parent.mkdir(parents=True)
    journal.write_bytes(lines_of([STARTED | {"config": {"name": run_id}} | started, *events, *ending]))
    return journal
