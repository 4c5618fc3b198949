"""What all targets with a NEON unit share. Each gives it a `VectorSet` and a `CoreSet`."""
