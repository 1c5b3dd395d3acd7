"""Random cycles, by following tickets back through a compiled sweep. See docs/sampling.md."""
