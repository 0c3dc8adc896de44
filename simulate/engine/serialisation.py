"""Settings as bytes for another process, with all the code that they hold."""

import io
import marshal
import types
import zlib
from typing import Any

import cloudpickle


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps each function's file name, which cloudpickle drops. It tells our code from a designer's, and where."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def pack(content: object) -> bytes:
    file = io.BytesIO()
    _Packer(file).dump(content)
    return zlib.compress(file.getvalue(), 1)


def unpack(payload: bytes) -> Any:
    return cloudpickle.loads(zlib.decompress(payload))
