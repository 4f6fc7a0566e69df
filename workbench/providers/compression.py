"""Unpacks a reply in slices. httpx would unpack all that one read brings, which can be gigabytes."""

import asyncio
import zlib
from collections.abc import AsyncGenerator, AsyncIterator

from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.core.phrases import listed

ACCEPTED = "gzip"

_READABLE = ("gzip", "x-gzip", "deflate")
_KNOWN = (*_READABLE, "br", "zstd", "compress")  # some servers put a character set into the header
_EITHER_HEADER = zlib.MAX_WBITS | 32
_SLICE_BYTES = 2**16


def unpacked(raw: AsyncIterator[bytes], content_encoding: str) -> AsyncIterator[bytes]:
    names = [name for part in content_encoding.lower().split(",") if (name := part.strip()) in _KNOWN]
    if len(names) > 1 or (names and names[0] not in _READABLE):
        message = tr("The reply is compressed as “{names}”, and only gzip can be read.", names=listed(names[:3]))
        raise ProviderError("stream_error", message)
    return _inflated(raw) if names else raw


async def _inflated(raw: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
    inflater = zlib.decompressobj(_EITHER_HEADER)
    async for data in raw:
        while True:
            try:
                piece = b"" if inflater.eof else inflater.decompress(data, _SLICE_BYTES)
            except zlib.error:
                raise ProviderError("stream_error", tr("The reply's compression is damaged.")) from None
            yield piece  # also an empty one, so that the reader can watch the time
            if len(piece) < _SLICE_BYTES:
                break
            data = inflater.unconsumed_tail
            await asyncio.sleep(0)  # or the window would wait for all slices
