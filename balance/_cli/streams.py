"""Standard streams whose failure, from a closed pipe or a full device, does not stop the work."""

import io
import os
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Outlet(io.FileIO):
    error: OSError | None = None

    def write(self, content: "ReadableBuffer", /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            self.error = error
            return memoryview(content).nbytes


def sturdy(stream: TextIO | None) -> TextIO:
    """In the place of `stream`, which is None if the program was started without it."""
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="replace")  # An old console cannot show every name.
        return stream
    outlet = _Outlet(stream.fileno(), "w", closefd=False) if stream else _Outlet(os.devnull, "w")
    encoding = stream.encoding if stream else "utf-8"
    return io.TextIOWrapper(io.BufferedWriter(outlet), encoding, errors="replace", line_buffering=True)


def loss_in(stream: TextIO) -> OSError | None:
    """Why some output was lost. None was if its reader, such as `head`, merely wanted no more."""
    stream.flush()
    error = getattr(getattr(stream.buffer, "raw", None), "error", None)
    return None if isinstance(error, BrokenPipeError) else error
