"""What each operator, subscript, table and built-in function makes of its operands."""
