"""Programs that stand beside the backends, for the tests and the benchmark."""
