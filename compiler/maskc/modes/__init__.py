"""Constructions around a compiled circuit, each with a byte API in C."""
