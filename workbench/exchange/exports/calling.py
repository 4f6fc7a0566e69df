"""The calls that the workbench itself would make, for the exports that hold or repeat them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from workbench.calls.compose import Brief, Composition
from workbench.calls.prepare import Call
from workbench.cases.coverage import check_coverage
from workbench.connections.connection import Connection
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.phrases import labelled, quoted_names
from workbench.exchange.exports.outline import Outline
from workbench.project.blocks import Block, ExamplesBlock

_STAND_IN = "llamacpp"


def server_of(outline: Outline) -> Connection:
    if not outline.connection.is_embedded:
        return outline.connection
    outline.drop(
        tr(
            "The embedded model runs only inside the workbench, so the request is written for llama.cpp's server. "
            "Choose the model that production will use."
        )
    )
    return outline.bench.connections.get(_STAND_IN)


def filled_in(outline: Outline) -> Composition:
    """For a format without variables."""
    refuse_chains(outline, ())
    outline.today.prompt.check()
    if outline.variables:
        names = quoted_names(each.name for each in outline.variables)
        outline.drop(tr("This format has no variables, so {names} got today's values.", names=names))
    return outline.today


def refuse_chains(outline: Outline, given: tuple[str, ...]) -> None:
    for name in (each.name for each in outline.variables if each.name not in given):
        if name in outline.pending:
            message = tr("“{name}” is the answer of {prompt}, which an export cannot ask. Give it a value (--var).")
            raise InputError(message.format(name=name, prompt=outline.pending[name]))


def refuse_gaps(outline: Outline) -> None:
    """A sample value never stands in for what a case lacks."""
    check_coverage(outline.cases, outline.project, [each.name for each in outline.variables], ())


def case_calls(outline: Outline, brief: Brief) -> Iterator[tuple[Mapping[str, Any], Call]]:
    """Each with the values that a program would pass. Without cases, there is one for today's values."""
    refuse_gaps(outline)
    required = {each.name: outline.values.get(each.name) for each in outline.variables if each.required}
    connection = server_of(outline)
    for index, values in enumerate(list(outline.case_values()) or [{}]):
        given = {name: outline.usable(name, value) for name, value in (required | values).items()}
        try:
            composition = replace(brief, given=given).compose(outline.bench.templates)
            composition.prompt.check()
            call = outline.bench.prepare(composition, connection)
        except InputError as error:
            if not outline.cases.cases:
                raise
            raise InputError(labelled(outline.cases.place(index), error.message)) from None
        yield given, call


def with_todays_examples(outline: Outline) -> Brief:
    def settled(block: Block) -> Block:
        if not (isinstance(block, ExamplesBlock) and block.enabled):
            return block
        rows = tuple(block.examples[row] for row in outline.today.prompt.examples[block.key])
        return block.model_copy(update={"examples": rows, "select": None})

    layers = {layer: tuple(map(settled, blocks)) for layer, blocks in outline.project.layers.items()}
    return replace(outline.brief, project=outline.project.model_copy(update={"layers": layers}))


def note_bare_reply(outline: Outline, call: Call) -> None:
    """What the workbench does to a reply is left to the user here."""
    if call.prefix and call.prefix_mode == "native" and not call.echoes_prefix:
        outline.drop(tr("The reply continues the prefix, so put the prefix before it."))
    if call.own_stops:
        stops = quoted_names(
            stop.encode("unicode_escape").decode() if stop.isspace() else stop for stop in call.own_stops
        )
        outline.drop(tr("The request has no place for the stop texts {stops}, so cut the reply there.", stops=stops))
