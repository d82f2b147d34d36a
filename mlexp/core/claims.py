"""What a config may claim about its results. docs/reports.md describes the grammar."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mlexp.core.experiment import Experiment
from mlexp.core.picks import rule_by_parameter
from mlexp.core.report_options import condition_name, matching
from mlexp.errors import ConfigError, suggest

_KINDS = ("dataset", "metric", "condition")
_NARROWING = ("method", "except", *_KINDS, *(f"{kind}s" for kind in _KINDS))
_COUNTING = ("every_metric", "at_least", "at_most", "exactly")
SWEEP_VERBS = ("best", "worsens_with")
KEYS_BY_VERB = {
    "beats": (*_NARROWING, *_COUNTING, "pick"),
    "outranks": (*_NARROWING, "every_metric", "pick"),
    "equals": (*_NARROWING, "within", "pick"),
    "best": (*_NARROWING, *_COUNTING, "between"),
    "worsens_with": (*_NARROWING, *_COUNTING),
}


@dataclass(frozen=True)
class Scope:
    """What a claim can name."""

    datasets: Sequence[str]
    methods: Mapping[str, Collection[str]]
    """By heading, the parameters that take more than one value on some dataset."""
    metrics: Sequence[str]
    picks: Mapping[str, Collection[str]]
    """For each pick, the methods that it leaves with a figure for each setting."""
    conditions: Sequence[str]


@dataclass(frozen=True)
class Claim:
    """A claim with its names resolved and its defaults filled in."""

    method: str
    verb: str
    datasets: tuple[str, ...]
    metrics: tuple[str, ...]
    every_metric: bool
    at_least: int
    at_most: int
    nowhere: tuple[str, ...]
    """The datasets on which it must not be true."""
    rivals: tuple[str, ...]
    picks: tuple[str, ...]
    """It gets a verdict under each. Empty if picks have no bearing on it."""
    conditions: tuple[str, ...]
    """It gets a verdict under each."""
    parameter: str
    bounds: tuple[float, float]


def claim_errors(claim: Any, experiment: Experiment) -> list[tuple[str | None, str]]:
    """Everything wrong with a claim, each as the key at fault and a message."""
    if not isinstance(claim, Mapping):
        return [(None, "A claim is a mapping, such as {method: FLBR, beats: BR}.")]
    methods = {
        entry.heading: {
            name
            for settings in entry.settings.values()
            for setting in settings
            for name, value in setting.values.items()
            if value != settings[0].values.get(name)
        }
        for entry in experiment.methods
    }
    datasets = [source.name for source in experiment.datasets]
    picks = {
        pick: {
            entry.heading
            for entry in experiment.methods
            for name, rule in rule_by_parameter(rules, entry).items()
            if rule == "each" and name in methods[entry.heading]
        }
        for pick, rules in experiment.rules.items()
    }
    conditions = [condition.name for condition in experiment.protocol.conditions]
    reader = _Reader(claim, Scope(datasets, methods, experiment.metrics, picks, conditions))
    reader.read()
    return reader.errors


def read_claim(claim: Mapping[str, Any], scope: Scope) -> Claim:
    reader = _Reader(claim, scope)
    result = reader.read()
    if result is None or reader.errors:
        raise ConfigError(" ".join(message for _, message in reader.errors))
    return result


class _Reader:
    def __init__(self, claim: Mapping[str, Any], scope: Scope) -> None:
        self.claim = claim
        self.scope = scope
        self.errors: list[tuple[str | None, str]] = []

    def read(self) -> Claim | None:
        verb = self._verb()
        method = self._method()
        if verb is None or method is None:
            return None
        datasets = self._datasets()
        at_least, at_most = self._counts(len(datasets))
        others = tuple(name for name in self.scope.datasets if name not in datasets)
        about_a_sweep = verb in SWEEP_VERBS
        rivals = self._rivals(verb, method) if verb in ("beats", "outranks") else ()
        return Claim(
            method=method,
            verb=verb,
            datasets=datasets,
            metrics=self._metrics(verb),
            every_metric=self._flag("every_metric"),
            at_least=at_least,
            at_most=at_most,
            nowhere=others if self._flag("exactly") else (),
            rivals=rivals,
            picks=() if about_a_sweep else self._picks(verb, (method, *rivals)),
            conditions=self._narrowed("condition", self.scope.conditions),
            parameter=self._parameter(verb, method) if about_a_sweep else "",
            bounds=self._bounds(verb),
        )

    def _fail(self, key: str | None, message: str) -> None:
        self.errors.append((key, message))

    def _verb(self) -> str | None:
        verbs = [verb for verb in KEYS_BY_VERB if verb in self.claim]
        known = {*KEYS_BY_VERB, *(key for keys in KEYS_BY_VERB.values() for key in keys)}
        for key in self.claim:
            if key not in known:
                self._fail(key, f"A claim has no key {key!r}.{suggest(str(key), known)}")
            elif len(verbs) == 1 and key not in (*verbs, *KEYS_BY_VERB[verbs[0]]):
                self._fail(key, f"{key!r} does not go with {verbs[0]!r}. Remove it.")
        if len(verbs) == 1:
            return verbs[0]
        if verbs or not self.errors:
            self._fail(None, f"A claim needs exactly one of: {', '.join(KEYS_BY_VERB)}.")
        return None

    def _method(self) -> str | None:
        if not isinstance(self.claim.get("method"), str | int | float):
            self._fail(None, "A claim needs `method`: one heading from `methods`.")
            return None
        return next(iter(self._names("method", "method", self.scope.methods)), None)

    def _names(self, key: str, kind: str, options: Collection[str]) -> tuple[str, ...]:
        """The options that a key names, in any case and punctuation if that leaves no doubt."""
        value = self.claim[key]
        words = [str(word) for word in (value if isinstance(value, list | tuple) else [value])]
        if not words:
            self._fail(key, f"{key!r} is empty. Name at least one {kind}.")
        found = []
        for word in words:
            if name := matching(condition_name(word) if kind == "condition" else word, options):
                found.append(name)
            else:
                hint = suggest(word, options) or f" It has: {', '.join(options) or 'none'}."
                self._fail(key, f"The config has no {kind} {word!r} for this claim.{hint}")
        return tuple(dict.fromkeys(found))

    def _narrowed(self, kind: str, options: Sequence[str]) -> tuple[str, ...]:
        keys = [key for key in (kind, f"{kind}s") if key in self.claim]
        if len(keys) > 1:
            self._fail(kind, f"Give '{kind}' or '{kind}s', not both.")
        return self._names(keys[0], kind, options) if keys else tuple(options)

    def _datasets(self) -> tuple[str, ...]:
        datasets = self._narrowed("dataset", self.scope.datasets)
        if "except" in self.claim:
            excepted = self._names("except", "dataset", self.scope.datasets)
            datasets = tuple(name for name in datasets if name not in excepted)
            if not datasets:
                self._fail("except", "'except' leaves the claim no dataset.")
        return datasets

    def _metrics(self, verb: str) -> tuple[str, ...]:
        metrics = self._narrowed("metric", self.scope.metrics)
        if verb == "equals" and len(metrics) > 1:
            self._fail(verb, "'equals' is about one metric. Name it with `metric`.")
        return metrics

    def _flag(self, key: str) -> bool:
        value = self.claim.get(key, False)
        if not isinstance(value, bool):
            self._fail(key, f"{key!r} must be true or false, not {value!r}.")
        return value is True

    def _counts(self, total: int) -> tuple[int, int]:
        counts = {"at_least": 0 if "at_most" in self.claim else total, "at_most": total}
        for key, lowest in (("at_least", 1), ("at_most", 0)):
            if key not in self.claim or not total:
                continue
            value = self.claim[key]
            if _is_number(value) and value == int(value) and lowest <= value <= total:
                counts[key] = int(value)
            else:
                self._fail(key, f"{key!r} counts datasets: {lowest} to {total}, not {value!r}.")
        if counts["at_least"] > counts["at_most"] and not self.errors:
            self._fail("at_most", "'at_most' is below 'at_least', so the claim cannot hold.")
        return counts["at_least"], counts["at_most"]

    def _rivals(self, verb: str, method: str) -> tuple[str, ...]:
        if self.claim[verb] == "all" and "all" not in self.scope.methods:
            rivals = tuple(name for name in self.scope.methods if name != method)
            if not rivals:
                self._fail(verb, f"The config has no method to compare {method!r} with.")
            return rivals
        rivals = self._names(verb, "method", self.scope.methods)
        if method in rivals:
            self._fail(verb, f"{method!r} cannot be compared with itself.")
        return rivals

    def _picks(self, verb: str, methods: Sequence[str]) -> tuple[str, ...]:
        named = "pick" in self.claim
        spread = self.scope.picks
        picks = self._names("pick", "pick", spread) if named else tuple(spread)
        if not any(self.scope.methods[name] for name in methods):
            return ()
        unfit = {pick: name for pick in picks for name in reversed(methods) if name in spread[pick]}
        usable = tuple(pick for pick in picks if pick not in unfit)
        if unfit and (named or not usable):
            pick, name = next(iter(unfit.items()))
            self._fail(
                "pick" if named else verb,
                f"{verb!r} needs one figure per method, but {name!r} has a sweep under "
                f"`pick: {pick}`. Use mean, inner-cv or best-on-test.",
            )
        return usable

    def _parameter(self, verb: str, method: str) -> str:
        swept = sorted(self.scope.methods[method])
        word = str(self.claim[verb])
        alike = [name for name in swept if word in (name, name.rpartition(".")[2])]
        if len(alike) == 1:
            return alike[0]
        self._fail(
            verb, f"{method!r} does not sweep {word!r}. It sweeps: {', '.join(swept) or 'nothing'}."
        )
        return ""

    def _bounds(self, verb: str) -> tuple[float, float]:
        if verb == "equals":
            target, within = self.claim[verb], self.claim.get("within")
            if not _is_number(target):
                self._fail(verb, f"'equals' must be a number, not {target!r}.")
            elif within is None or not _is_number(within) or within < 0:
                key = "within" if "within" in self.claim else verb
                self._fail(key, "'equals' needs `within`: a number from 0 up, such as 0.01.")
            else:
                return target - within, target + within
        if verb == "best":
            ends = self.claim.get("between")
            ends = [_from_percent(end) for end in ends] if isinstance(ends, list | tuple) else []
            if len(ends) == 2 and all(map(_is_number, ends)) and ends[0] <= ends[1]:
                return ends[0], ends[1]
            key = "between" if "between" in self.claim else verb
            self._fail(key, "'best' needs `between: [low, high]`, such as [0.1, 0.2].")
        return -math.inf, math.inf


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _from_percent(value: Any) -> Any:
    try:
        return float(value[:-1]) / 100 if str(value).endswith("%") else value
    except ValueError:
        return value
