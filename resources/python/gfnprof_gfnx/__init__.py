"""What gfnprof runs in a child Python that has no torch: training with gfnx."""
