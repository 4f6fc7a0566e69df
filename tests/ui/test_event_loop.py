import asyncio

from PySide6.QtCore import QAbstractEventDispatcher

from workbench.ui.event_loop import EventLoop


def test_a_cancelled_timeout_gives_up_its_timer(qapp):
    async def wait_under_timeouts():
        loop = asyncio.get_running_loop()
        handle = loop.call_later(10**9, print)
        for _ in range(5):
            async with asyncio.timeout(600):
                await asyncio.sleep(0.002)
        waiting = len(QAbstractEventDispatcher.instance().registeredTimers(handle.timers))
        handle.cancel()
        return waiting, len(QAbstractEventDispatcher.instance().registeredTimers(handle.timers))

    with asyncio.Runner(loop_factory=lambda: EventLoop(qapp)) as runner:
        assert runner.run(wait_under_timeouts()) == (1, 0)
