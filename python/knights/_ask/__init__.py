"""The questions. Each is written once, on a `Task`, and picks the engine that suits it."""
