"""`workbench render`"""

from contextlib import closing
from typing import Annotated, Any, Literal

import typer

from workbench.cli.options import (
    AsJson,
    Locale,
    ProjectFile,
    Var,
    Variant,
    VarsFile,
    model_option,
    option,
)
from workbench.cli.output import print_json, say_notes, write
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.messages import joined

app = typer.Typer()


@app.command(help=tr("Print what would be sent, and send nothing."))
def render(
    project: ProjectFile,
    model: Annotated[str | None, model_option("--model", tr("Adapt the prompt to this model."))] = None,
    view: Annotated[
        Literal["messages", "plain", "request", "curl"],
        option("--as", "VIEW", tr("messages, plain, request or curl. The last two need --model.")),
    ] = "messages",
    var: Var = None,
    vars_file: VarsFile = None,
    variant: Variant = None,
    locale: Locale = None,
    as_json: AsJson = False,
) -> None:
    from workbench.app.services import Services
    from workbench.calls.display import as_curl, request_head
    from workbench.cli.inputs import read_inputs
    from workbench.core.folders import Folders
    from workbench.project.schema import DEFAULT_MODEL, ModelEntry
    from workbench.rendering.scene import Scene

    inputs = read_inputs(project, var, vars_file, variant, locale)
    entries = inputs.entries([model]) if model else [ModelEntry(model=DEFAULT_MODEL)]
    with closing(Services(Folders.for_user())) as services:
        [composition] = inputs.compose(entries, services.templates, Scene(vectors=services.vectors.known))
        composition.prompt.check(may_be_empty=True)
        call = services.prepare(composition) if model else None
    written, sent = composition.prompt, call.prompt if call else composition.prompt
    if as_json:
        messages = [message.as_json() for message in written.messages]
        result: dict[str, Any] = {"messages": messages, "prefix": written.prefix_text, "notes": sent.notes}
        print_json(result | ({"request": {"url": call.request.url, "body": call.request.body}} if call else {}))
        return
    if view == "plain":
        write(joined(written.as_plain_text()))
    elif view == "messages" and call and call.is_raw:
        write(joined(sent.as_plain_text()))
    elif view == "messages":
        texts = [f"[{message.role}]\n{joined(message.spans())}\n" for message in sent.messages]
        write("\n".join(texts + ([f"[prefix]\n{sent.prefix_text}\n"] if sent.prefix else [])))
    elif call is None:
        raise InputError(tr("--as {view} needs --model.", view=view))
    elif view == "request":
        write(f"{request_head(call)}\n\n{format_json(call.request.body)}\n")
    else:
        write(as_curl(call))
    say_notes(*sent.notes)
