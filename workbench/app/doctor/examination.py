"""Runs all checks, side by side."""

import asyncio

from workbench.app.doctor.connections import check_connections
from workbench.app.doctor.display import check_display
from workbench.app.doctor.embedded import check_embedded
from workbench.app.doctor.folders import check_folders
from workbench.app.doctor.report import Report
from workbench.app.doctor.settings import check_settings
from workbench.app.services import Services


async def examine(services: Services) -> Report:
    display, connections, embedded = await asyncio.gather(
        check_display(), check_connections(services), check_embedded(services.folders)
    )
    return Report(
        (*display, *connections, *embedded, *check_folders(services.folders), *check_settings(services.prices))
    )
