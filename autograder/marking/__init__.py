"""The marking page: served, or packed into one file for each marker."""
