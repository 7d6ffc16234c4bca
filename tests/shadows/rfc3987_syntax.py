"""jsonschema spends seconds on the real module, in each process, for a format we never check."""

raise ImportError
