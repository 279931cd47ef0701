"""The start of the `musfeat` command and of `python -m musfeat`."""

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


if __name__ == "__main__":
    start()
