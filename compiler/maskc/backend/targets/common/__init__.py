"""What all targets share: the code around the blocks, for any `CoreSet`."""
