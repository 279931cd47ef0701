"""Progress on standard error: a bar on a terminal, an occasional plain line in a log."""

import sys
import time
from typing import Any

LOG_EVERY_SECONDS = 30


class ShowProgress:
    """A `Progress` callback."""

    def __init__(self) -> None:
        self.bar: Any = None
        self.last_line = time.monotonic()

    def __call__(self, what: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            self._draw(what, done, total)
        elif time.monotonic() - self.last_line > LOG_EVERY_SECONDS:
            self.last_line = time.monotonic()
            print(f"{time.strftime('%F %T')} {done:,} of {total:,} {what}", file=sys.stderr)

    def _draw(self, what: str, done: int, total: int) -> None:
        from tqdm import tqdm

        if self.bar is None:
            self.bar = tqdm(total=total, initial=done, unit=f" {what}", leave=False)
        self.bar.update(done - self.bar.n)
        if done >= total:
            self.bar.close()
            self.bar = None
