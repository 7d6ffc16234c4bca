"""Writing for people: whole files, and text that a spreadsheet will not run."""
