"""What gfnprof runs in a child Python: training with torchgfn."""
