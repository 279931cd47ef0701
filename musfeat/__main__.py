"""The start of the `musfeat` command and of `python -m musfeat`."""

import gc
import signal
import sys


def start() -> None:
    """Catch Ctrl-C before anything slow is imported, so that it never shows a traceback."""
    interrupted = False

    def interrupt(number: int, frame: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    # This also serves a job that a script starts in the background, which inherits it as ignored.
    signal.signal(signal.SIGINT, interrupt)
    # Few of a run's many small objects are garbage, so looking for it often only costs time.
    gc.set_threshold(100_000)
    try:
        from musfeat.cli.main import main

        main()
    except (KeyboardInterrupt, Exception):
        # A library that is interrupted while it loads may raise another error in its place.
        if not interrupted:
            raise
        print("musfeat: interrupted", file=sys.stderr)
        sys.exit(130)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        gc.freeze()  # or Python would search every object once more before it exits


if __name__ == "__main__":
    start()
