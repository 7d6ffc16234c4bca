"""Collect: from whatever the instructor downloaded to one record for each file of each student."""

from autograder.intake.archive import ArchiveLimits
from autograder.intake.gather import collect
from autograder.intake.upload import Collection, Upload

__all__ = ["ArchiveLimits", "Collection", "Upload", "collect"]
