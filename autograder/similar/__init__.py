"""Evidence of copying, for an instructor to judge. Nothing here is recorded, or changes a score."""
