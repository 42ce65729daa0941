"""The scenarios, models, measures and peers that the benchmarks share with each other and with the tests."""
