"""From facts and the late policy to rows. Nothing here writes."""
