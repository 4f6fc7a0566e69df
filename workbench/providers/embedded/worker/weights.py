"""Reads weights and rounds them to a few bits."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

BLOCK_SIZE = 32  # this many weights share one scale
_ROWS_AT_ONCE = 256  # keeps the temporary arrays small


class Checkpoint:
    """A safetensors file of bfloat16 tensors, a type that the safetensors library cannot give to numpy."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            self._index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._data_start = file.tell()

    def __getitem__(self, name: str) -> Floats:
        entry = self._index[name]
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, not BF16")
        start, end = entry["data_offsets"]
        halves = np.fromfile(self._path, "<u2", count=(end - start) // 2, offset=self._data_start + start)
        # A bfloat16 is the upper half of a float32.
        floats: Floats = np.left_shift(halves, 16, dtype=np.uint32).view(np.float32)
        return floats.reshape(tuple(entry["shape"]))


def quantised(matrix: Floats, bits: int) -> tuple[NDArray[np.uint8], Floats]:
    """Levels and scales as MatMulNBits takes them: weight ≈ (level - 2 ** (bits - 1)) * scale."""
    parts = [_quantised_rows(matrix[row : row + _ROWS_AT_ONCE], bits) for row in range(0, len(matrix), _ROWS_AT_ONCE)]
    return np.concatenate([levels for levels, _ in parts]), np.concatenate([scales for _, scales in parts])


def _quantised_rows(rows: Floats, bits: int) -> tuple[NDArray[np.uint8], Floats]:
    blocks = rows.reshape(len(rows), -1, BLOCK_SIZE)
    middle = 2 ** (bits - 1)
    # There is one more level below the middle than above it, so a block's largest weight is sent to level 0.
    largest = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=-1, keepdims=True), axis=-1)
    scales = np.where(largest == 0, 1, largest / -middle).astype(np.float32)
    levels = np.clip(np.rint(blocks / scales) + middle, 0, 2 * middle - 1).astype(np.uint8)
    if bits == 4:
        levels = levels[..., 0::2] | (levels[..., 1::2] << 4)
    return levels, scales[..., 0]
