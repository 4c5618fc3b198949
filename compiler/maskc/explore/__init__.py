"""Compile the sound choices for an order, and compare them."""
