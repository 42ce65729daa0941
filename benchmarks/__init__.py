"""The benchmarks. Each module here is one, which `python run.py bench NAME [--quick]` sets up and runs.

docs/benchmarks.md has their methods and figures. `support` has their scenarios, measures and peers.
"""
