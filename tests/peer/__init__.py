"""torchgfn and gfnx, set up for gfnprof's workloads, as test oracles and benchmark peers."""
