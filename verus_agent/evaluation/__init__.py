"""Scores the product on evaluation domains and on public benchmarks, through the Python API."""
