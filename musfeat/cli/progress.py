"""Progress on standard error: a bar on a terminal, an occasional plain line in a log."""

import sys
from typing import Any

from musfeat.progress import LoggedProgress


class ShowProgress(LoggedProgress):
    """A `Progress` callback."""

    _bar: Any = None
    _what = ""

    def __call__(self, what: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return super().__call__(what, done, total)
        if self._bar is not None and (what != self._what or done >= total):
            self._bar.close()
            self._bar = None
        if done < total:
            self._draw(what, done, total)
        return None

    def _draw(self, what: str, done: int, total: int) -> None:
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # its thread would keep the command from forking its workers
        if self._bar is None:
            self._bar = tqdm(total=total, initial=done, unit=f" {what}", leave=False)
            self._what = what
        self._bar.update(done - self._bar.n)
