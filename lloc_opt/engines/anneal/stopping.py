"""For work that hands back what it has when the run is over."""

from lloc_opt.runtime.run import Run, Stopped


def is_running(run: Run) -> bool:
    """Like `run.check()`, which reports progress, but it answers instead of raising."""
    try:
        run.check()
    except Stopped:
        return False
    return True
