"""The rewrites of eager calls to vectorized_map, for later calls whose bodies trace alike."""

import collections
import threading
from collections.abc import Hashable
from typing import Any

from tensorflow.core.framework import function_pb2

from hoist import _custom_gradients, _library, _loading, _tensorflow, _traces

_MAX_ENTRIES = 64
# A larger one holds data, which is not ours to keep.
_MAX_BYTES = 1 << 20


class Entry:
    """It holds none of the tensors that the first body has captured."""

    def __init__(self, body: Any, loop: Any, rewrite: _traces.Rewrite) -> None:
        self.causes, self.new_causes = rewrite.causes, rewrite.new_causes
        positions = {id(x): i for i, x in enumerate(body.captured_inputs)}
        self._order = [positions[id(x)] for x in loop.captured_inputs]
        self._name, self._library = loop.name.decode(), rewrite.library
        self._pack = loop.function_type.pack_output
        self._function: Any = None

    def call(self, body: Any, tensors: list[Any]) -> Any:
        inputs = tensors + [body.captured_inputs[i] for i in self._order]
        if self._function is None:
            library = function_pb2.FunctionDefLibrary.FromString(self._library)
            self._function = _loading.function_of(_traces.load(library, self._name).graph)
        _tensorflow.watch_variables(body)
        return self._pack(_tensorflow.call(self._function, inputs))


_entries: collections.OrderedDict[Hashable, Entry] = collections.OrderedDict()
_lock = threading.Lock()


def key_of(body: Any, *more: Hashable) -> Hashable:
    """None if it is not to be kept."""
    library = _loading.export(body)
    if _library.has_seeds(library):
        return None
    try:
        _custom_gradients.spell_out(library, body, depth=1)
    except _custom_gradients.UntraceableError:
        return None
    return _library.fingerprint(library, body.name.decode()), *more


def find(key: Hashable) -> Entry | None:
    with _lock:
        if key in _entries:
            _entries.move_to_end(key)
        return _entries.get(key)


def keep(key: Hashable, body: Any, loop: Any, rewrite: _traces.Rewrite) -> None:
    if key is None or not 0 < len(rewrite.library) <= _MAX_BYTES:
        return
    with _lock:
        _entries[key] = Entry(body, loop, rewrite)
        if len(_entries) > _MAX_ENTRIES:
            _entries.popitem(last=False)
