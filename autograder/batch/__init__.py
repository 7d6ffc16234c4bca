"""One run of `autograder grade`: plan what needs grading, grade it, and record it."""
