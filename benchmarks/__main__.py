"""`python -m benchmarks [PART ...]`: run the parts, and print each target beside its ratio."""

import json
import statistics
import sys
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks import baseline, coverage, peers, product
from benchmarks.timing import ROOT, WORK
from heartbook.heart.rerun import rerun


def customary() -> dict[str, dict]:
    found = {name: rerun(name, ROOT) for name in baseline.SEARCHES}
    return {
        name: {"seconds": it.seconds, "auc": it.cv_auc, "same": it.as_recorded}
        for name, it in found.items()
    }


PARTS: dict[str, Callable[[], Any]] = {
    "start-up": product.start_up,
    "book": product.book,
    "first-release": product.first_release,
    "peers": peers.compare,
    "customary": customary,
    "baseline": baseline.run,
    "large": product.large,
    "small": lambda: product.fit_of(10_000, 30),
    "wide": lambda: product.fit_of(5_000, 200),
    "million": lambda: product.fit_of(1_000_000, 30),
    "coverage": coverage.run,
    "effort": product.cost_of_the_rule,
}


def targets(r: dict[str, Any]) -> dict[str, tuple[Callable[[], tuple[float, float]], float]]:
    """Each target: what we took and its yardstick, and the most that their ratio may be."""

    def total(part: str) -> float:
        return sum(it["seconds"] for it in r[part].values())

    def ratios() -> list[float]:
        return [it["heartbook"][0] / it["autogluon"][0] for it in r["peers"].values()]

    def loss(tool: str) -> float:
        return statistics.fmean(it[tool][1] for it in r["peers"].values())

    def large(which: int) -> list[float]:
        return [r["large"][it][which] for it in ("new", "fit", "render")]

    return {
        "fit, cold / B": (lambda: (r["book"]["fit"], total("baseline")), 1 / 10),
        "fold / AutoGluon, geometric mean": (lambda: (statistics.geometric_mean(ratios()), 1), 0.5),
        "fold / AutoGluon, worst": (lambda: (max(ratios()), 1), 1),
        "log loss / AutoGluon": (lambda: (loss("heartbook"), loss("autogluon")), 1),
        "customary searches / B": (lambda: (total("customary"), total("baseline")), 1 / 3),
        "tree grid / plain": (
            lambda: (r["customary"]["tree"]["seconds"], r["baseline"]["tree"]["seconds"]),
            1 / 50,
        ),
        "render, cold / B": (lambda: (r["book"]["cold"], total("baseline")), 1 / 5),
        "render, cold / first release": (lambda: (r["book"]["cold"], r["first-release"]), 1 / 2.5),
        "make book, unchanged / B": (
            lambda: (r["book"]["make, unchanged"], total("baseline")),
            1 / 100,
        ),
        "render, one chapter / B": (lambda: (r["book"]["edited"], total("baseline")), 1 / 75),
        "--help / import": (lambda: (r["start-up"]["help"], r["start-up"]["import"]), 0.3),
        "check / import": (lambda: (r["start-up"]["check"], r["start-up"]["import"]), 1.5),
        "100,000 rows / B": (lambda: (sum(large(0)), total("baseline")), 1),
        "100,000 rows, GB / 4": (lambda: (max(large(1)), 4), 1),
        "fit time, 100,000 / 10,000": (lambda: (r["large"]["fit"][0], r["small"][0]), 10),
        "fit memory, 100,000 / 10,000": (lambda: (r["large"]["fit"][1], r["small"][1]), 10),
        "fit time, 1,000,000 / 100,000": (lambda: (r["million"][0], r["large"]["fit"][0]), 10),
        "fit memory, 1,000,000 / 100,000": (lambda: (r["million"][1], r["large"]["fit"][1]), 10),
        "predict / pandas": (lambda: (r["large"]["predict"][0], r["large"]["pandas"][0]), 3),
    }


def report(results: dict[str, Any]) -> Iterator[str]:
    for name, (measured, most) in targets(results).items():
        try:
            ours, yardstick = measured()
        except KeyError:
            continue
        verdict = "met" if ours / yardstick <= most else "MISSED"
        yield (
            f"{name:34} {ours:8.2f} / {yardstick:7.2f} = {ours / yardstick:7.3f}, at most"
            f" {most:.3g}: {verdict}"
        )
    if changed := [name for name, it in results.get("customary", {}).items() if not it["same"]]:
        yield f"MISSED: the customary searches found other winners for {', '.join(changed)}"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    WORK.mkdir(exist_ok=True)
    results = {}
    for part in sys.argv[1:] or PARTS:
        results[part] = PARTS[part]()
        print(part, json.dumps(results[part], default=str), flush=True)
    print(*report(results), sep="\n")
