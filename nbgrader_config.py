"""Settings shared by `autograder` and stock `nbgrader`."""

import sys
from pathlib import Path

c = get_config()  # noqa: F821

root = Path(__file__).resolve().parent
# Stock nbgrader cannot create its gradebook in a folder that does not exist.
(root / "grading").mkdir(exist_ok=True)

c.CourseDirectory.course_id = "initlab"
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"
c.CourseDirectory.submitted_directory = "grading/submitted"
c.CourseDirectory.autograded_directory = "grading/autograded"
c.CourseDirectory.feedback_directory = "grading/feedback"
c.CourseDirectory.db_url = f"sqlite:///{root / 'grading' / 'gradebook.db'}"
# Whatever else lies beside a source notebook is copied to students.
c.CourseDirectory.ignore = [
    ".ipynb_checkpoints",
    "*.pyc",
    "__pycache__",
    "feedback",
    "questions.toml",
    "answers",
    "*.source.md",
]

c.GenerateAssignment.preprocessors.prepend(["autograder.checks.freeze.FreezeChecks"])
# A written question keeps its mark scheme in its own read-only cell, where the marker sees it.
c.ClearMarkScheme.enforce_metadata = False

# Gives each student a question of their own, once it has a value: see docs/personal-questions.md.
c.Autograder.personal_seed = ""
# `initlab new` writes this file, and Git ignores it. The grading folder keeps a copy.
if (seed_file := root / "personal-seed.txt").exists():
    c.Autograder.personal_seed = seed_file.read_text("utf-8-sig").strip()
# What any student may quote, so that `autograder similar` does not take it for copying.
c.Autograder.reading = ["book/*.md"]

# Installed packages that hold answers, which students' code must not read.
c.Autograder.private_packages = ["initlab", "anyinit"]

# What `autograder release --zip` adds to the exercises. The book's build writes the notebooks.
c.Autograder.handout = {
    "build": [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "."],
    "files": {
        "chapters": "_build/html/notebooks",
        "README.md": "_build/handout-readme.md",
        "students.md": "docs/students.md",
        "LICENSE": "LICENSE",
    },
    "packages": ["initlab"],
    "requirements": ["scikit-learn"],
}
