import os
import sys

from hypothesis import settings

# As the command line does: jsonschema spends seconds importing this, for a format we never check.
sys.modules.setdefault("rfc3987_syntax", None)
# Tests already run side by side.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests' submissions are our own, so they run on a machine that cannot confine them too.
os.environ["AUTOGRADER_UNCONFINED"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
