"""The rule: all of a notebook's marks come from one reading of it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from autograder.repair.draft import Draft
from autograder.score.readings import Reading, could_differ, faithful, misspells_a_path, rescues
from autograder.score.trial import Outcome, Trial


class Decision(NamedTuple):
    first: Outcome
    """The only one whose cells' outputs were kept."""
    as_written: Outcome
    counted: Outcome

    @property
    def is_rescued(self) -> bool:
        return self.counted is not self.as_written


def decide(draft: Draft, trial: Trial, files: Mapping[str, Path]) -> Decision:
    """The best faithful reading counts, unless a rescue earns more."""
    first, *others = faithful(draft)
    tried = [trial.run(first, files, keep=draft.template.manifest.tests_can_wait)]

    def best_with(readings: Iterable[Reading]) -> Outcome:
        for reading in readings:
            if all(each.lost and could_differ(reading, each.reading, each.lost) for each in tried):
                tried.append(trial.run(reading, files))
        return max(tried, key=lambda outcome: outcome.score)  # The earliest, among equals.

    as_written = best_with(others)
    if not as_written.lost:
        return Decision(tried[0], as_written, as_written)
    paths_may_differ = bool(files) and (as_written.missed_a_file or misspells_a_path(draft, files))
    counted = best_with(rescues(draft, as_written.errors, paths_may_differ=paths_may_differ))
    return Decision(tried[0], as_written, counted)
