"""A fault is a function that plants it, confirms it, and says what the report must find."""
