"""Fetches a model's files from Hugging Face, carrying on from whatever an earlier attempt left.

`hf_hub_download` starts from zero in every process, so this asks for byte ranges through the library's session.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import constants, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.providers.embedded.catalogue import HubModel

_SHA256_DIGITS, _SHA1_DIGITS = 64, 40


class _RemoteFile(NamedTuple):
    address: str
    size: int
    etag: str


def download(model: HubModel, names: Iterable[str], folder: Path, progress: Callable[[int, int], None]) -> None:
    """Failures of the network raise `ProviderError`, and those of the disk `OSError`."""
    files = {folder / Path(name).name: _look_up(model, name) for name in names}
    total = sum(remote.size for remote in files.values())
    sizes = {path: _size(path) for path in files}
    progress(sum(sizes.values()), total)
    for path, remote in files.items():
        for size in _fetch(model, remote, path):
            sizes[path] = size
            progress(sum(sizes.values()), total)
        if not _is_genuine(path, remote):
            path.unlink()
            raise _failure(model, tr("{name} arrived damaged", name=path.name), passing=True)


def _look_up(model: HubModel, name: str) -> _RemoteFile:
    address = hf_hub_url(model.repository, name, revision=model.revision)
    with _network_errors(model):
        found = get_hf_file_metadata(address, token=False)
    if not found.size or not found.etag:
        raise _failure(
            model, tr("the reply did not come from a model hub; a proxy or a sign-in page may be in the way")
        )
    return _RemoteFile(address, found.size, found.etag)


def _fetch(model: HubModel, remote: _RemoteFile, path: Path) -> Iterator[int]:
    """Yields the file's size as it grows. A broken connection is reopened as long as each one gets further."""
    while (start := _size(path)) < remote.size:
        try:
            with path.open("r+b" if start else "wb") as file:
                for position, block in _blocks(model, remote, start):
                    file.seek(position)
                    file.write(block)
                    file.flush()  # a kill must not lose what the bar has shown
                    yield file.tell()
        except ProviderError:
            if _size(path) <= start:
                raise
        if _size(path) <= start:
            raise _failure(model, tr("{name} ended too early", name=path.name), passing=True)


def _blocks(model: HubModel, remote: _RemoteFile, start: int) -> Iterator[tuple[int, bytes]]:
    headers = build_hf_headers(token=False) | {"Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    with (
        _network_errors(model),
        get_session().stream(
            "GET", remote.address, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
        ) as reply,
    ):
        hf_raise_for_status(reply)
        position = start if reply.status_code == HTTPStatus.PARTIAL_CONTENT else 0  # a server may ignore the range
        for block in reply.iter_bytes():
            yield position, block
            position += len(block)


def _is_genuine(path: Path, remote: _RemoteFile) -> bool:
    """The hub's tag is the SHA-256 of a large file, and git's hash of a small one."""
    if _size(path) != remote.size:
        return False
    if len(remote.etag) not in (_SHA256_DIGITS, _SHA1_DIGITS):
        return True  # a mirror with tags of its own
    digest = hashlib.sha256() if len(remote.etag) == _SHA256_DIGITS else hashlib.sha1(b"blob %d\0" % remote.size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == remote.etag


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


@contextmanager
def _network_errors(model: HubModel) -> Iterator[None]:
    try:
        yield
    except OfflineModeIsEnabled as error:
        raise _failure(model, tr("HF_HUB_OFFLINE forbids it")) from error
    except HfHubHTTPError as error:
        status = error.response.status_code
        cause = tr("the server answered {status} {phrase}", status=status, phrase=error.response.reason_phrase)
        raise _failure(model, cause, passing=status >= 500 or status == HTTPStatus.TOO_MANY_REQUESTS) from error
    except Exception as error:  # which HTTP library raises them depends on the version of huggingface_hub
        raise _failure(model, str(error).rstrip(".") or type(error).__name__, passing=True) from error


def _failure(model: HubModel, cause: str, *, passing: bool = False) -> ProviderError:
    message = tr("{model} could not be downloaded from Hugging Face: {cause}.", model=model.name, cause=cause)
    return ProviderError("network", message, passing=passing)
