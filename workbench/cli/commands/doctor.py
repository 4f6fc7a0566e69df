"""`workbench doctor`"""

import shutil
import sys

import typer

from workbench.cli.options import AsJson
from workbench.cli.output import CHECK_FAILED, print_json, write
from workbench.core.i18n import tr

app = typer.Typer()


@app.command(help=tr("Check the display, keyring, proxies, local servers and folders, and say how to fix problems."))
def doctor(as_json: AsJson = False) -> int:
    from workbench.app.doctor.examination import examine
    from workbench.cli.with_services import with_services

    report = with_services(examine)
    if as_json:
        print_json(report.as_json())
    else:
        write(report.as_text(shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else None) + "\n")
    return CHECK_FAILED if report.problems else 0
