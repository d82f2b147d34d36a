"""The objective of a method that iterates, with a panel for each dataset."""

from collections import Counter
from collections.abc import Iterator

from mlexp.report.analysis.study import Study
from mlexp.report.captions import key_to_signs, method_label, stem, titled, warnings_on
from mlexp.report.inputs.run import Run
from mlexp.report.plots import lines
from mlexp.report.plots.canvas import Plot
from mlexp.report.plots.curves import MOST_PANELS


def convergence_plots(study: Study) -> Iterator[Plot]:
    for style, (name, contender) in enumerate(study.methods.items()):
        by_step: dict[str, list[lines.Panel]] = {}
        for dataset in study.datasets:
            if run := contender.run_on(dataset):
                for step, panel in _panels(run, dataset, contender.heading, style):
                    by_step.setdefault(step, []).append(panel)
        for step, panels in by_step.items():
            several = len(by_step) > 1
            of_step = f" ({step})" if several else ""
            title = titled(f"Convergence of {method_label(study, name)}{of_step}", study.scope)
            cut = [f"Only the first {MOST_PANELS} datasets are drawn."] * (
                len(panels) > MOST_PANELS
            )
            settings = any("\n" in panel.title for panel in panels)
            yield Plot(
                stem(study.scope, "convergence", name, step * several),
                title,
                f"Objective of {name}{of_step} at each iteration, on the training data of the "
                f"first split.{' Each panel names its parameters.' * settings}",
                [*cut, *warnings_on(study, [], [name], ())],
                lines.draw_curves,
                lines.Chart(title, key_to_signs(study, [name]), panels[:MOST_PANELS]),
            )


def _panels(run: Run, dataset: str, method: str, style: int) -> Iterator[tuple[str, lines.Panel]]:
    """For each step, the setting that inner folds chose most often, or else the middle one."""
    rows = run.cell("convergence", dataset, method)

    def without_size(setting: str) -> str:
        # One fit serves every size, and is listed under the first.
        return ", ".join(part for part in setting.split(", ") if "n_features=" not in part)

    chosen = Counter(map(without_size, run.cell("picks", dataset, method).get("setting", ())))
    for step in dict.fromkeys(rows.get("step", ())):
        settings = list(dict.fromkeys(rows["setting"][rows["step"] == step]))
        middle = settings[(len(settings) - 1) // 2]
        setting = max([middle, *settings], key=lambda setting: chosen[without_size(setting)])
        kept = (rows["step"] == step) & (rows["setting"] == setting)
        series = lines.Series("", style, rows["iteration"][kept].tolist(), rows["objective"][kept])
        is_shared = len(set(map(without_size, settings))) == len(settings)
        title = f"{dataset}\n{without_size(setting) if is_shared else setting}".strip()
        yield step, lines.Panel(title, "Iteration", "Objective", [series])
