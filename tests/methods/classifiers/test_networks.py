import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mlexp
from tests.fixtures.lab import planted
from tests.methods.samples import built

X, Y = planted(rows=400)
NAMES = ("dela", "clif", "cgmvae", "chmcnn")
SMALL = {"batch": 32, "embedding": 64, "rate": 0.002, "epochs": 8}


@pytest.fixture(autouse=True)
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_and_takes_no_unknown_label_for_an_absent_one(name, torch):
    known = (np.random.default_rng(0).random(Y.shape) < 0.4)[:300]
    before = torch.random.get_rng_state()
    scores = built(name, SMALL).fit(X[:300], Y[:300], known=known).predict_proba(X[300:])
    assert mlexp.score(Y[300:], scores, metrics="macro_auc")["macro_auc"] > 0.7
    assert scores.mean() == pytest.approx(Y.mean(), abs=0.15)
    assert torch.equal(before, torch.random.get_rng_state())


def test_it_stops_early_and_keeps_the_best_epoch():
    model = built("chmcnn", SMALL, {"epochs": 200, "patience": 2}).fit(X, Y)
    assert len(model.objective_) == model.best_epoch_ + 2 < 200
    again = built("chmcnn", SMALL, {"epochs": model.best_epoch_}).fit(X, Y)
    assert_array_equal(model.predict_proba(X), again.predict_proba(X))


def test_chmcnns_loss_takes_only_the_present_descendants_of_a_present_label(torch):
    model = built("chmcnn", {"epochs": 1}).fit(X, Y, parents=[(), (0,), (0,)])
    module = model._module(6, torch.zeros(0, 3))
    module.layers, h = torch.nn.Identity(), torch.tensor([[0.2, 0.6, 0.9]] * 2)
    assert_allclose(module(h.logit()), [[0.9, 0.6, 0.9]] * 2, rtol=1e-6)
    loss = module.loss(h.logit(), torch.tensor([[1.0, 1, 0], [0, 0, 0]]), torch.ones(2, 3))
    assert loss.item() == pytest.approx(-np.log([0.6, 0.6, 0.1, 0.1, 0.4, 0.1]).mean())


def test_delas_loss_follows_its_definition(torch):
    module = mlexp.DELA(latent=4, beta=0.3)._module(6, torch.zeros(0, 3))
    x, y = torch.tensor(X[:5]).float(), torch.tensor(Y[:5]).float()
    torch.manual_seed(0)
    found = module.loss(x, y, torch.ones(5, 3))
    torch.manual_seed(0)
    soft = torch.sigmoid(1.5 * (module.gate(module.table) + torch.rand(3, 4).logit()))
    hidden, noise, total = module.encoder(x), torch.randn(5, 4), 0
    m, s = module.mean(hidden), (module.log_variance(hidden) / 2).exp()
    for j, g in enumerate(torch.where(soft > 0.5, 1, 0.5)):
        units = module.decoder(module.joint(torch.cat([m + g * s * noise, x], dim=1)).relu())
        p = torch.sigmoid(units @ module.outputs.weight[j] + module.outputs.bias[j])
        total -= (y[:, j] * p.log() + (1 - y[:, j]) * (1 - p).log()).mean()
        total += 0.3 / 3 * ((g * s) ** 2 + m**2 - 1 - 2 * (s * g).log()).sum(dim=1).mean() / 2
    assert found.item() == pytest.approx(total.item(), rel=1e-4)


def test_a_device_that_is_not_there_is_refused():
    with pytest.raises(mlexp.MlexpError, match="device must be one that PyTorch has"):
        mlexp.DELA(device="cuda:99").fit(X, Y)


def test_cgmvae_has_its_authors_loss_and_scores(torch, monkeypatch):
    """The figures are from JunwenBai/c-gmvae at 36bb638, with these weights, rows and noise."""

    def waves(*shape):
        return torch.arange(np.prod(shape), dtype=torch.float64).square().sin().reshape(shape)

    module = mlexp.CGMVAE(embedding=16, latent=4, dropout=0)._module(6, torch.zeros(0, 3)).double()
    for weights in module.parameters():
        weights.data = 3 * waves(*weights.shape) / weights.shape[-1] ** 0.5
    monkeypatch.setattr(torch, "randn", waves)
    x, y = waves(2, 6), torch.tensor([[1.0, 0, 1], [0, 1, 0]]).double()
    assert module.loss(x, y, torch.ones_like(y)).item() == pytest.approx(5679.7994774, abs=1e-5)
    assert module(x)[1].tolist() == pytest.approx([0.52322731, 0.08311634, 0.39272491])
