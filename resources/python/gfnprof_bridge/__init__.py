"""What gfnprof runs in a child Python: a backend's session, training with torchgfn, and the trackers."""
