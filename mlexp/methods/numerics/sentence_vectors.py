"""A pretrained model's vector for each text, through ONNX, with a cache on disk."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from mlexp.core.arrays import FloatArray
from mlexp.errors import RunError
from mlexp.extras import MissingWeights, require
from mlexp.methods.base.texts import Texts
from mlexp.terminal import progress

WEIGHTS = ("onnx/model.onnx", "model.onnx")
"""Not the quantised ones, under which a vector depends on its batch."""
MOST_TOKENS, BATCH = 256, 32


class SentenceVectors:
    """Each text column's vectors, of length 1, side by side. It holds the weights' hash alone."""

    def __init__(self, model: str, texts: Texts) -> None:
        is_folder = Path(model).expanduser().is_dir()
        self.model = str(Path(model).expanduser().absolute()) if is_folder else model
        self.digest, self._columns = digest_of(self.model), list(texts.dtype.names or ())

    def __call__(self, texts: Texts) -> FloatArray:
        if digest_of(self.model) != self.digest:
            raise MissingWeights(
                f"{self.model} no longer has the weights that this model was trained with. "
                "Put those back, or train it again."
            )
        return np.hstack([_vectors(self.model, texts[name].tolist()) for name in self._columns])


def digest_of(model: str) -> str:
    """Covers the weights, the tokenizer and the pooling."""
    files = (path for path in _files(model) if path)
    hashes = (_file_hash(path, path.stat().st_mtime_ns) for path in files)
    return hashlib.sha256(" ".join(hashes).encode()).hexdigest()[:32]


@cache
def _file_hash(path: Path, _: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files(model: str) -> tuple[Path, Path, Path | None]:
    """The weights, the tokenizer and any settings of the pooling."""
    require("embed", "embed")
    weights = next(filter(None, (_file(model, name) for name in WEIGHTS)), None)
    if not weights or not (tokenizer := _file(model, "tokenizer.json")):
        raise MissingWeights(
            f"Cannot get {WEIGHTS[0]} and tokenizer.json of {model!r}. Name a folder that holds "
            "them, or such a model on the Hugging Face hub, and check the connection."
        )
    return weights, tokenizer, _file(model, "1_Pooling/config.json")


def _file(model: str, name: str) -> Path | None:
    if (folder := Path(model).expanduser()).is_dir():
        return folder / name if (folder / name).is_file() else None
    return _downloaded(model, name)


@cache
def _downloaded(model: str, name: str) -> Path | None:
    import huggingface_hub as hub

    try:
        # A copy that is here stays in use, so a new upload changes no result.
        found = hub.try_to_load_from_cache(model, name)
        return Path(found if isinstance(found, str) else hub.hf_hub_download(model, name))
    except Exception:  # the hub's errors have no common base
        return None


def _vectors(model: str, texts: list[str]) -> FloatArray:
    keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
    with _cache(digest_of(model)) as store:
        rows = {
            t: store.execute("select vector from v where key = ?", (k,)).fetchone()
            for t, k in keys.items()
        }
        found = {text: row[0] for text, row in rows.items() if row}
        lacking = sorted(keys.keys() - found.keys(), key=lambda text: (len(text), text))
        with progress("Embedding", len(lacking)) as advance:
            for start in range(0, len(lacking), BATCH):
                batch = lacking[start : start + BATCH]
                found |= zip(batch, map(np.ndarray.tobytes, _embedded(model, batch)), strict=True)
                with store:
                    store.executemany(
                        "replace into v values (?, ?)", [(keys[t], found[t]) for t in batch]
                    )
                advance(len(batch))
    return np.array([np.frombuffer(found[text], np.float32) for text in texts], np.float64)


@contextmanager
def _cache(digest: str) -> Iterator[sqlite3.Connection]:
    """Private, since a vector says much of its text."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mlexp")
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        store = sqlite3.connect(home / f"{digest}.sqlite", timeout=600)
        store.execute("pragma synchronous = off")
        store.execute("create table if not exists v (key blob primary key, vector blob)")
    except (OSError, sqlite3.Error) as error:
        raise RunError(f"Cannot keep vectors in {home}: {error}. Set XDG_CACHE_HOME.") from None
    with closing(store):
        yield store


def _embedded(model: str, texts: Sequence[str]) -> Any:
    session, tokenizer, is_first_token = _loaded(model, digest_of(model), os.getpid())
    encoded = tokenizer.encode_batch(list(texts))
    width = max(len(text.ids) for text in encoded)
    ids, mask = np.zeros((2, len(texts), width), np.int64)
    for row, text in enumerate(encoded):
        ids[row, : len(text.ids)], mask[row, : len(text.ids)] = text.ids, 1
    given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
    tokens = session.run(None, {i.name: given[i.name] for i in session.get_inputs()})[0]
    pooled = tokens[:, 0] if is_first_token else (tokens * mask[..., None]).sum(axis=1)
    return normalize(pooled).astype(np.float32)


@cache
def _loaded(model: str, *_: object) -> tuple[Any, Any, bool]:
    import onnxruntime
    from tokenizers import Tokenizer

    weights, words, pooling = _files(model)
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    tokenizer, options = Tokenizer.from_file(str(words)), onnxruntime.SessionOptions()
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    settings = json.loads(pooling.read_bytes()) if pooling else {}
    return session, tokenizer, bool(settings.get("pooling_mode_cls_token"))
