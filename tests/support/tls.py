"""Puts TLS in front of a loopback port, which makes an HTTPS server or an HTTPS proxy of a plain one."""

import asyncio
import ssl
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def tls_front(port, certificate):
    """Yield the port that speaks TLS with a trustme certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    writers, relays = [], []

    async def relay(outer_reader, outer_writer):
        relays.append(asyncio.current_task())
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", port)
        writers.extend([outer_writer, inner_writer])
        await asyncio.gather(_copy(outer_reader, inner_writer), _copy(inner_reader, outer_writer))

    front = await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
    try:
        yield front.sockets[0].getsockname()[1]
    finally:
        front.close()
        for writer in writers:
            writer.transport.abort()
        await asyncio.gather(*relays)


async def _copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
    writer.close()
