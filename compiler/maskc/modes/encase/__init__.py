"""T-E-T: a masked, keyed transformation before and after an unprotected block cipher."""
