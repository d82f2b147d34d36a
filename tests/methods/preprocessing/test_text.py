"""N-grams and embeddings."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

import mlexp
from mlexp.config import parse_method
from mlexp.core.words import tokens_in
from mlexp.extras import MissingWeights
from mlexp.methods.numerics import ngrams, sentence_vectors

NOTES = ["the frog sat on the reed", "a frog in the pond", "the newt sat in a pond", "no newt here"]
MODEL = "Xenova/all-MiniLM-L6-v2"


def with_text(notes):
    return mlexp.WithText(np.ones((len(notes), 1)), {"note": notes})


@pytest.mark.parametrize("counts", ["raw", "log"])
def test_ngrams_are_scikit_learns_from_the_training_rows_alone(counts):
    step = mlexp.TfIdf(ngrams=2, characters=4, counts=counts).fit(with_text(NOTES))
    new, shared = ["the frog sat sat", "unseen"], {"min_df": 2, "sublinear_tf": counts == "log"}
    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", **shared).fit(NOTES)
    pieces = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), **shared).fit(NOTES)
    expected = np.hstack([np.ones((2, 1)), *(v.transform(new).toarray() for v in (words, pieces))])
    assert_allclose(step.transform(with_text(new)).X.toarray(), expected)
    assert "note:the" in step.get_feature_names_out()


def test_emoji_punctuation_and_han_are_tokens():
    assert tokens_in("Don’t!? 😂❤️ 青蛙") == ["don't", "!", "?", "😂", "❤", "青", "蛙"]


def test_the_vocabulary_of_much_text_comes_from_a_sample(monkeypatch):
    monkeypatch.setattr(ngrams, "SAMPLE_CHARACTERS", 50)
    names = mlexp.TfIdf(ngrams=2, min_rows=1).fit(with_text(NOTES)).get_feature_names_out()
    assert ("note:reed" in names, "note:here" in names) == (True, False)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the real model, and an empty cache of vectors."""
    try:
        weights, tokenizer, _ = sentence_vectors._files(MODEL)
    except mlexp.MlexpError as error:
        pytest.skip(str(error))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "model.onnx").symlink_to(weights)
    shutil.copyfile(tokenizer, tmp_path / "tokenizer.json")
    return tmp_path


def test_a_real_model_embeds_each_text_once_whatever_its_batch(folder, monkeypatch):
    notes = [
        "This is an example sentence",
        "A cat sleeps.",
        "The kitten is asleep.",
        "Stocks fell.",
    ]
    seen, embedded = [], sentence_vectors._embedded
    monkeypatch.setattr(
        sentence_vectors,
        "_embedded",
        lambda model, texts: seen.extend(texts) or embedded(model, texts),
    )
    for _ in range(2):
        vectors = mlexp.Embed(model=str(folder)).fit_transform(with_text(notes * 2)).X[:4, 1:]
    assert sorted(seen) == sorted(notes)
    # As sentence-transformers gives them.
    assert_allclose(vectors[0, :3], [0.0676569, 0.0634959, 0.0487131], atol=1e-4)
    assert vectors[1] @ vectors[2] > 0.5 > vectors[1] @ vectors[3]
    assert_allclose(embedded(str(folder), notes[3:])[0], vectors[3], atol=1e-5)


def test_a_real_model_with_other_weights_has_another_key_and_never_predicts(folder):
    frame = pd.DataFrame({"note": NOTES * 5, "frog": [1, 1, 0, 0] * 5})
    model = mlexp.train(
        frame, labels="frog", text="note", embed=str(folder), effort="quick", jobs=1
    )
    model.save(path := folder / "m.mlexp")
    assert mlexp.load_model(path).predict(frame).frog.tolist() == frame.frog.tolist()
    method = [{"use": "embed", "model": str(folder)}, "logistic"]
    before = parse_method(method)[0].digest
    with (folder / "tokenizer.json").open("a") as file:
        file.write(" ")
    assert parse_method(method)[0].digest != before
    with pytest.raises(MissingWeights, match="no longer has the weights"):
        mlexp.load_model(path)
    (folder / "model.onnx").unlink()
    with pytest.raises(MissingWeights, match="Cannot get"):
        mlexp.load_model(path)
