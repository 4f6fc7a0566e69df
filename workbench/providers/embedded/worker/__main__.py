"""Prepares and loads one model, then answers calls in the order in which they came."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.chunks import Progress
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.providers.embedded.catalogue import embedded_models
from workbench.providers.embedded.request import Request
from workbench.providers.embedded.store import ModelStore
from workbench.providers.embedded.wire import Loaded
from workbench.providers.embedded.worker.parent import Parent
from workbench.providers.embedded.worker.preparation import downloading_message, prepare

if TYPE_CHECKING:
    from workbench.providers.embedded.worker.generation import ChatModel


def main(folder: str, name: str) -> None:
    parent = Parent(name)
    try:
        model = _load(ModelStore(Path(folder), embedded_models()[name]), parent)
    except Exception as error:
        parent.announce(_explained(error, name))
        return
    parent.announce(Loaded())
    for call in parent.calls():
        try:
            for chunk in model.answer(Request.model_validate(call.request), call.cancelled.is_set):
                parent.reply(call, chunk)
        except Exception as error:
            parent.reply(call, _explained(error, name))


def _load(store: ModelStore, parent: Parent) -> "ChatModel":
    loading = Progress(tr("Loading {model}", model=store.model.name))
    parent.announce(loading if store.is_present() else Progress(downloading_message(store.model)))
    # Before the download, which is wasted on a computer that cannot run the model.
    from workbench.providers.embedded.worker.generation import ChatModel

    if prepare(store, parent.announce):
        parent.announce(loading)
    return ChatModel(store.model, store.ready)


def _explained(error: Exception, name: str) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    if isinstance(error, ImportError):
        message = tr(
            "The embedded model cannot run here: {cause}. It needs onnxruntime, which has no build for Intel Macs "
            "or for macOS before 14. A local server such as Ollama can take its place.",
            cause=error,
        )
        return ProviderError("model_not_found", message)
    cause = tr("there is not enough memory") if isinstance(error, MemoryError) else str(error) or type(error).__name__
    return ProviderError("stream_error", tr("{model} failed: {cause}", model=name, cause=cause))


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(1)  # an orderly exit would wait for the thread that reads the pipe
