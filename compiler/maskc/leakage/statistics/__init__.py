"""Statistics on traces. They know nothing of where the traces come from."""
