"""Takes a model from nothing to ready. It may be killed at any point, and the next run carries on."""

import errno
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from workbench.core.chunks import Chunk, Note, Progress
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.providers.embedded.catalogue import GRAPH, TOKENIZER, EmbeddedModel, EmbeddingModel, HubModel, size_text
from workbench.providers.embedded.store import ModelStore

Report = Callable[[Chunk], None]


def prepare(store: ModelStore, report: Report) -> bool:
    """Returns whether the model had to be waited for. One that is ready needs no network and no write access."""
    if store.is_intact():
        if store.partial.exists():  # a kill came between publishing and tidying up
            with suppress(OSError), FileLock(store.lock, blocking=False):
                shutil.rmtree(store.partial)
        return False
    try:
        store.folder.mkdir(parents=True, exist_ok=True)
        with _sole_writer(store, report):
            if not store.is_intact():
                _build(store, report)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _disk_full(store) from error
        message = tr("{model} cannot be saved in {folder}: {cause}.")
        message = message.format(model=store.model.name, folder=store.folder, cause=error.strerror or error)
        raise ProviderError("stream_error", message) from error
    return True


def downloading_message(model: HubModel) -> str:
    size = size_text(model.download_bytes)
    return tr("Downloading {model} from Hugging Face ({size}, first use only)", model=model.name, size=size)


@contextmanager
def _sole_writer(store: ModelStore, report: Report) -> Iterator[None]:
    lock = FileLock(store.lock)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        report(
            Progress(tr("Waiting for another window or command that is downloading {model}", model=store.model.name))
        )
        held = lock.acquire()
    with held:
        yield


def _build(store: ModelStore, report: Report) -> None:
    model = store.model
    if store.ready.exists():
        report(Note(tr("The files of {model} were damaged or outdated, so it was downloaded again.", model=model.name)))
        store.discard()
    source, built = store.partial / model.revision, store.partial / "built"
    shutil.rmtree(built, ignore_errors=True)
    source.mkdir(parents=True, exist_ok=True)
    fetched = sum(file.stat().st_size for file in source.iterdir())
    if shutil.disk_usage(source).free < model.download_bytes - fetched + model.disk_bytes:
        raise _disk_full(store)

    built.mkdir()
    match model:
        case EmbeddedModel():
            from workbench.providers.embedded.worker.conversion import CONFIG, WEIGHTS, convert

            _download(model, (CONFIG, TOKENIZER, WEIGHTS), source, report)
            converting = tr("Converting {model} (first use only)", model=model.name)
            convert(source, built, model.bits, lambda *bar: report(Progress(converting, *bar)))
        case EmbeddingModel():
            _download(model, (TOKENIZER, model.graph), source, report)
            shutil.copyfile(source / Path(model.graph).name, built / GRAPH)
    shutil.copyfile(source / TOKENIZER, built / TOKENIZER)
    store.publish(built)
    shutil.rmtree(store.partial, ignore_errors=True)


def _download(model: HubModel, names: tuple[str, ...], folder: Path, report: Report) -> None:
    from workbench.providers.embedded.worker.download import download

    downloading = downloading_message(model)
    report(Progress(downloading))
    download(model, names, folder, lambda *bar: report(Progress(downloading, *bar)))


def _disk_full(store: ModelStore) -> ProviderError:
    model = store.model
    message = tr(
        "The disk that holds {folder} is too full. {model} needs {peak} while it is set up, and {kept} afterwards.",
        folder=store.folder,
        model=model.name,
        peak=size_text(model.download_bytes + model.disk_bytes),
        kept=size_text(model.disk_bytes),
    )
    return ProviderError("stream_error", message)
