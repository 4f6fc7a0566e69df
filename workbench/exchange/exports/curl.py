"""A shell script that sends today's request."""

from workbench.calls.display import as_curl
from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.exchange.exports.calling import filled_in, note_bare_reply, server_of
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.result import Export


def write(outline: Outline) -> Export:
    call = outline.bench.prepare(filled_in(outline), server_of(outline))
    note_bare_reply(outline, call)
    if unsent := [name for name in ("timeout", "retries") if getattr(outline.params, name) is not None]:
        outline.drop(tr("These parameters are not carried: {names}.", names=listed(unsent)))
    return Export(f"#!/bin/sh\n{as_curl(call, for_elsewhere=True)}")
