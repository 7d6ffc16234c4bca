"""What one submission may use."""

from dataclasses import dataclass, fields

from autograder.model.errors import GraderError

MEGABYTE = 1024 * 1024


@dataclass(frozen=True, kw_only=True)
class Limits:
    timeout: float = 15
    """CPU seconds for one run of a notebook, beyond the solution's. `Clock` shares them out."""
    memory_mb: float = 2048
    """For each process, beyond what the loaded libraries already take."""
    output_kb: float = 20
    """Text kept from each cell. The rest is dropped, at no cost in marks."""
    file_mb: float = 50
    """The largest file that is read from a student, or that their code may write."""
    processes: int = 16
    """Processes and threads at any one time."""

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            if not 0 < value < 1_000_000:
                raise GraderError(
                    f"The limit {limit.name} must be above 0 and below a million, not {value!r}."
                )
