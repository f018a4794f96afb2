"""The papers' experiments, the benchmarks and the scripts behind the shipped models."""
