"""Prints what came of each seed's day. The exit status is 1 if anything was wrong."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.day.run import Outcome, live_through
from benchmarks.day.scoring import Heard
from benchmarks.day.story import DAY_STEP_S, SHORT_STEP_S, Story, story_of
from benchmarks.reporting import print_table
from engine import api

COLUMNS = ("What", "Begins at, min", "Lasts, min", "Alarms", "Raised after, s", "Cleared after its end, s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="the same story in 72 minutes")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments, is_right = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as scratch:
        api.simulate("network", training := Path(scratch, "training"))
        model = api.train("network", training / "train.csv", validate=False)
        for seed in arguments.seeds:
            story = story_of(seed, SHORT_STEP_S if arguments.short else DAY_STEP_S)
            (folder := Path(scratch, str(seed))).mkdir()
            is_right &= report(story, live_through(story, model, folder))
    sys.exit(not is_right)


def report(story: Story, outcome: Outcome) -> bool:
    """Returns whether all was as it should be."""
    score = outcome.score
    rows = [
        _row(
            f"{each.asset}, {each.point}: {each.shape} {each.kind}, {each.remark}",
            each.start_s,
            each.end_s,
            heard,
        )
        for each, heard in score.faults.items()
    ] + [_row(each.breakage, each.start_s, each.end_s, heard) for each, heard in score.outages.items()]
    print_table(
        f"Seed {story.seed}: {story.length_s / 3600:g} simulated hours in {outcome.wall_s:.0f} s",
        COLUMNS,
        rows,
    )
    print(
        f"\n{outcome.kills} kills, {outcome.kills_in_a_write} of them in a write. {outcome.readings} readings."
    )
    if not outcome.has_filled_the_disk:
        print("Skipped: the full disk, because mounting a small one needs root.")
    wrong = [*score.flaws, *outcome.flaws, *(f"Another alarm: {each}" for each in score.others)]
    print(
        "\n".join(wrong) or "Nothing else alarmed, and the workspace was whole after each restart.",
        flush=True,
    )
    return not wrong


def _row(what: str, start_s: int, end_s: int, heard: Sequence[Heard]) -> tuple[object, ...]:
    raised = [f"{each.raised_s - start_s:.0f}" for each in heard]
    cleared = ["never" if each.cleared_s is None else f"{each.cleared_s - end_s:.0f}" for each in heard]
    return (
        what,
        f"{start_s / 60:.0f}",
        f"{(end_s - start_s) / 60:.1f}",
        len(heard),
        ", ".join(raised),
        ", ".join(cleared),
    )


if __name__ == "__main__":
    main()
