"""How a call runs: its back end, deadline, progress, processors and memory."""
