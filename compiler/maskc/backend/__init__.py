"""From a share program to assembly, C and the report."""
