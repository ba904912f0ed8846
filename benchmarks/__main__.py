"""`python -m benchmarks [PART ...]`: run the parts, and print each target beside its ratio."""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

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
    "peers": peers.speed,
    "customary": customary,
    "baseline": baseline.run,
    "large": product.large,
    "small": lambda: product.fit_of(10_000, 30),
    "wide": lambda: product.fit_of(5_000, 200),
    "million": lambda: product.fit_of(1_000_000, 30),
    "accuracy": peers.accuracy,
    "coverage": coverage.run,
    "effort": product.cost_of_the_rule,
}


def targets(r: dict[str, Any]) -> dict[str, tuple[Callable[[], tuple[float, float]], float]]:
    """Each target: what we took and its yardstick, and the most that their ratio may be."""

    def total(part: str) -> float:
        return sum(it["seconds"] for it in r[part].values())

    def large(which: int) -> list[float]:
        return [r["large"][it][which] for it in ("new", "fit", "render")]

    return {
        "fit, cold / B": (lambda: (r["book"]["fit"], total("baseline")), 1 / 10),
        "eleven models / AutoGluon": (
            lambda: (r["peers"]["heartbook"], r["peers"]["autogluon"]),
            1 / 2,
        ),
        "eleven models / mljar": (
            lambda: (r["peers"]["heartbook"], r["peers"]["mljar-explain"]),
            1 / 8,
        ),
        "customary searches / B": (lambda: (total("customary"), total("baseline")), 1 / 3),
        "tree grid / plain": (
            lambda: (r["customary"]["tree"]["seconds"], r["baseline"]["tree"]["seconds"]),
            1 / 50,
        ),
        "render, cold / B": (lambda: (r["book"]["cold"], total("baseline")), 1 / 2),
        "render, unchanged / B": (lambda: (r["book"]["unchanged"], total("baseline")), 1 / 20),
        "render, one chapter / B": (lambda: (r["book"]["edited"], total("baseline")), 1 / 50),
        "unchanged, environment elsewhere": (
            lambda: (r["book"]["unchanged, environment elsewhere"], total("baseline")),
            1 / 20,
        ),
        "one chapter, environment elsewhere": (
            lambda: (r["book"]["edited, environment elsewhere"], total("baseline")),
            1 / 50,
        ),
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
    if "accuracy" in results:
        for tool in ("heartbook", *peers.PEERS):
            loss, area = np.mean([it[tool] for it in results["accuracy"].values()], axis=0)
            yield f"{tool:34} mean log loss {loss:.4f}, mean AUC {area:.4f}"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    WORK.mkdir(exist_ok=True)
    results = {}
    for part in sys.argv[1:] or PARTS:
        results[part] = PARTS[part]()
        print(part, json.dumps(results[part], default=str), flush=True)
    print(*report(results), sep="\n")
