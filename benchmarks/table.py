"""Time the eleven rows of the stability table in initlab and in AnyInit, in new processes.

Run it from the project's root: OPENBLAS_NUM_THREADS=1 python benchmarks/table.py
"""

import csv
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import anyinit
import click
from anyinit.core.profile import ActivationProfile as AnyInitProfile

from initlab import activation_profile
from initlab.numerics.activations import get_activation

PRECISE_TABLE = Path(__file__).parents[1] / "tests" / "initlab" / "precise-table.csv"
TARGET_BY_NAME, TARGET_AS_FUNCTIONS = 50, 1.5  # times faster than AnyInit
TARGET_ERROR = 1e-9

Row = tuple[float, float]  # χ and σ*


class Run(NamedTuple):
    wall: float
    cpu: float
    error: float


def initlab_row(name: str) -> Row:
    profile = activation_profile(name)
    return profile.chi, profile.sigma_star


def initlab_function_row(name: str) -> Row:
    """The same activation as a user's function, about which nothing is assumed."""
    function = get_activation(name)
    profile = activation_profile(lambda z: function(z))
    return profile.chi, profile.sigma_star


def anyinit_row(name: str) -> Row:
    profile = (
        AnyInitProfile(name, get_activation(name))  # the one row that it does not know by name
        if name == "relu3"
        else anyinit.activation_profile(name)
    )
    return profile.diagnostics.chi, profile.diagnostics.gain


def run(compute: Callable[[str], Row], precise: dict[str, Row]) -> Run:
    wall, cpu = time.perf_counter(), time.process_time()
    rows = [compute(name) for name in precise]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    errors = (
        abs(found - exact)
        for row, exact_row in zip(rows, precise.values(), strict=True)
        for found, exact in zip(row, exact_row, strict=True)
    )
    return Run(wall, cpu, max(errors))


def run_in_new_process(compute: Callable[[str], Row], precise: dict[str, Row]) -> Run:
    """It imports this file, and so both libraries, before the clock starts."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(run, compute, precise).result()


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(min=1), default=7, show_default=True)
def main(rounds: int) -> None:
    with PRECISE_TABLE.open(encoding="utf-8") as file:
        precise = {
            row["activation"]: (float(row["precise_chi"]), float(row["precise_sigma_star"]))
            for row in csv.DictReader(file)
        }
    contenders = {
        "initlab": initlab_row,
        "AnyInit": anyinit_row,
        "initlab, as functions": initlab_function_row,
    }
    # Taking turns spreads any other load on the machine over all of them.
    runs = [
        [run_in_new_process(each, precise) for each in contenders.values()] for _ in range(rounds)
    ]
    medians = [
        Run(*map(statistics.median, zip(*own, strict=True))) for own in zip(*runs, strict=True)
    ]
    click.echo(f"{f'median of {rounds}':<24}{'wall ms':>9}{'CPU ms':>9}{'largest error':>15}")
    for label, (wall, cpu, error) in zip(contenders, medians, strict=True):
        click.echo(f"{label:<24}{wall * 1e3:>9.1f}{cpu * 1e3:>9.1f}{error:>15.1e}")
    named, theirs, unknown = medians
    for label, place in {"By name": 0, "As functions": 2}.items():
        ratios = [turn[1].cpu / turn[place].cpu for turn in runs]
        click.echo(
            f"{label}, initlab is {theirs.cpu / medians[place].cpu:.2f} times faster by CPU. "
            f"Single rounds gave {min(ratios):.2f} to {max(ratios):.2f}."
        )
    for ours, target in ((named, TARGET_BY_NAME), (unknown, TARGET_AS_FUNCTIONS)):
        if theirs.cpu < target * ours.cpu or ours.error > TARGET_ERROR:
            sys.exit(f"Missed the target: {target} times faster, within {TARGET_ERROR:g}.")


if __name__ == "__main__":
    main()
