"""Keep transitions from lowering the order: know what values are, choose well, clear the rest."""
