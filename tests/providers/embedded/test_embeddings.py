"""The real embedding model. Its download is tested with the same files on the loopback hub."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from workbench.core.errors import ProviderError
from workbench.providers import recent_vectors
from workbench.providers.embedded.catalogue import GRAPH, TOKENIZER, embedding_model
from workbench.providers.embedded.embeddings import Embedder

CAT, KITTEN, RATES = "The cat sat on the mat.", "A kitten rests on the rug.", "Interest rates rose."
NETWORK = "model_quantized.onnx"


@pytest.fixture(scope="module")
def shared(embeddings_folder):
    with closing(Embedder(embeddings_folder)) as embedder:
        yield embedder


@pytest.fixture
def fresh(embeddings_folder, hub, folder):
    """Has no model yet."""
    ready = embeddings_folder / embedding_model().name
    hub.files = {NETWORK: (ready / GRAPH).read_bytes(), TOKENIZER: (ready / TOKENIZER).read_bytes()}
    hub.weights = NETWORK
    with closing(Embedder(folder)) as embedder:
        yield embedder


def dot(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True))


def test_texts_of_like_meaning_are_near(shared):
    cat, kitten, rates, again = shared.embed([CAT, KITTEN, RATES, CAT])
    assert (dot(cat, kitten), dot(cat, rates)) == pytest.approx((0.60, 0.02), abs=0.04)
    assert (again, len(cat), shared.embed([])) == (cat, 384, [])


@pytest.mark.parametrize(
    "text", ["", " \n", "half \ud83d", "[SEP] [UNK] [UNK]", "Thanks a lot 🙂", "word " * 3000], ids=len
)
def test_any_text_gets_a_unit_vector(shared, text):
    [vector] = shared.embed([text])
    assert dot(vector, vector) == pytest.approx(1)


def test_the_end_of_a_long_text_counts(shared):
    start = f"{CAT} " * 40  # 280 tokens
    cats, mixed, rates = shared.embed([start * 2, start + f"{RATES} " * 70, RATES])
    assert dot(mixed, rates) > dot(cats, rates) + 0.2


def test_a_text_in_an_unknown_script_is_refused_and_the_next_one_works(shared):
    with pytest.raises(ProviderError, match=r"only English.*“冰箱坏了”"):
        shared.embed(["Before", "冰箱坏了"])
    assert len(shared.embed(["After"])) == 1


def test_threads_get_their_own_vectors_whatever_the_batch(shared, embeddings_folder, children):
    texts = [f"Parcel {number} is late." for number in range(24)]
    with closing(Embedder(embeddings_folder)) as embedder, ThreadPoolExecutor(8) as pool:
        singly = [vector for [vector] in pool.map(lambda text: embedder.embed([text]), texts)]
    assert len(children) == 1
    assert singly == shared.embed(texts)


def test_recent_texts_need_no_child_and_a_killed_one_has_a_successor(embeddings_folder, children, monkeypatch):
    monkeypatch.setattr(recent_vectors, "_MOST", 2)
    with closing(Embedder(embeddings_folder)) as embedder:
        cat, kitten, rates = embedder.embed([CAT, KITTEN, RATES])
        children[0].kill()
        embedder.embed([RATES])[0].clear()
        assert (embedder.embed([KITTEN, RATES]), len(children)) == ([kitten, rates], 1)
        assert (embedder.embed([CAT]), len(children)) == ([cat], 2)
    assert not children[1].alive


def test_closing_ends_a_download_and_the_next_call_resumes_it(fresh, hub, folder, children):
    hub.flowing.clear()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(fresh.embed, [CAT])
        while not (call.done() or any(path.stat().st_size for path in folder.rglob(NETWORK))):
            time.sleep(0.01)
        fresh.close()
    with pytest.raises(ProviderError, match="was shut down"):
        call.result()
    assert (children[0].alive, fresh.is_downloaded()) == (False, False)
    hub.flowing.set()
    assert (len(fresh.embed([CAT])), fresh.is_downloaded()) == (1, True)
    assert [bool(asked) for asked in hub.weight_ranges()] == [False, True]


def test_a_failed_download_names_its_cause(fresh, hub):
    hub.status = 503
    with pytest.raises(ProviderError, match=r"all-minilm-l6-v2 could not be downloaded.*503"):
        fresh.embed([CAT])


def test_making_one_loads_and_writes_nothing(folder):
    script = """
import pathlib, sys
from workbench.providers.embedded.embeddings import Embedder
print(Embedder(pathlib.Path(sys.argv[1])).is_downloaded(), {"numpy", "onnxruntime", "tokenizers"} & set(sys.modules))
"""
    ran = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True, check=True)
    assert (ran.stdout, folder.exists()) == ("False set()\n", False)
