"""CTR and GCM: the modes that encrypt a counter with a masked block cipher."""
