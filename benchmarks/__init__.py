"""Speed and accuracy beside the peers. Each module runs alone: `python -m benchmarks.NAME`."""
