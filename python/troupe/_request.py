"""A request in flight."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from . import _native
from ._bells import Bell, log
from ._errors import InvalidInput


class Request:
    """Dropping it cancels the work. `name` is that of its recording, for messages."""

    def __init__(self, runtime: object, submit: Callable[[int], _native.Job], name: str = ""):
        self._runtime = runtime  # Which would stop if it were dropped.
        self._prefix = f"{name if name.isprintable() else ascii(name)}: " if name else ""
        self.warnings: tuple[str, ...] = ()
        self.bell = Bell()
        self.job = submit(self.bell.number)

    def warn(self, warnings: Iterable[str]) -> None:
        """Logs and keeps those that are new."""
        for warning in warnings:
            if warning not in self.warnings:
                self.warnings += (warning,)
                log.warning("%s%s", self._prefix, warning)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Whatever ends the wait early cancels the work, since a traceback may keep this object for
        long, as a notebook's does after Ctrl-C."""
        try:
            yield
        except InvalidInput as error:
            raise InvalidInput(f"{self._prefix}{error}") from None
        except BaseException:
            self.job.cancel()
            raise
