"""Prepares and loads one model, then answers calls in the order in which they came."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from workbench.core.chunks import Progress
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.core.phrases import appended
from workbench.providers.embedded.catalogue import (
    EmbeddedModel,
    EmbeddingModel,
    HubModel,
    embedded_models,
    embedding_model,
)
from workbench.providers.embedded.request import Request
from workbench.providers.embedded.store import ModelStore
from workbench.providers.embedded.wire import Event, Loaded
from workbench.providers.embedded.worker.parent import Call, Parent
from workbench.providers.embedded.worker.preparation import downloading_message, prepare

Answerer = Callable[[Call], Iterator[Event]]


def main(folder: str, name: str) -> None:
    parent = Parent(name)
    model = embedding_model() if name == embedding_model().name else embedded_models()[name]
    try:
        answer = _load(model, Path(folder), parent)
    except Exception as error:
        parent.announce(_explained(error, model))
        return
    parent.announce(Loaded())
    for call in parent.calls():
        try:
            for event in answer(call):
                parent.reply(call, event)
        except Exception as error:
            parent.reply(call, _explained(error, model))


def _load(model: EmbeddedModel | EmbeddingModel, folder: Path, parent: Parent) -> Answerer:
    store, loading = ModelStore(folder, model), Progress(tr("Loading {model}", model=model.name))
    parent.announce(loading if store.is_present() else Progress(downloading_message(model)))
    # Before the download, which is wasted on a computer that cannot run the model.
    from workbench.providers.embedded.worker.encoder import Encoder
    from workbench.providers.embedded.worker.generation import ChatModel

    if prepare(store, parent.announce):
        parent.announce(loading)
    if isinstance(model, EmbeddingModel):
        encoder = Encoder(model, store.ready)
        return lambda call: encoder.answer(call.request["texts"], call.cancelled.is_set)
    chat = ChatModel(model, store.ready)
    return lambda call: chat.answer(Request.model_validate(call.request), call.cancelled.is_set)


def _explained(error: Exception, model: HubModel) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    if isinstance(error, ImportError):
        message = tr(
            "The embedded model cannot run here: {cause}. It needs onnxruntime, which has no build for Intel Macs "
            "or for macOS before 14.",
            cause=error,
        )
        if isinstance(model, EmbeddedModel):
            message += appended(tr("A local server such as Ollama can take its place."))
        return ProviderError("model_not_found", message)
    cause = tr("there is not enough memory") if isinstance(error, MemoryError) else str(error) or type(error).__name__
    return ProviderError("stream_error", tr("{model} failed: {cause}", model=model.name, cause=cause))


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(1)  # an orderly exit would wait for the thread that reads the pipe
