"""Train the main-content model, or score it on sites that it has not seen.

python -m training.content CORPUS             writes the weights that ship
python -m training.content CORPUS --folds 5   cross-validates by host, through the whole of `convert`
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np

from functions import convert
from functions.extraction.content import selection
from functions.extraction.content.network import WEIGHTS
from training.content.examples import Example, examples_of
from training.content.fit import Arrays, Settings, fit
from training.corpus import TRAINING_SETS, fold_of, read_pages
from training.metrics import METRICS, Scored


def cross_validate(corpus: Path, models: list[Arrays]) -> dict[str, float]:
    groups: dict[tuple[str, str], Scored] = defaultdict(list)
    for page in read_pages(corpus):
        with patch.object(selection, "shipped_weights", return_value=models[fold_of(page, len(models))]):
            result = convert(page.pop("html").encode(), url=page["url"], content_type="text/html; charset=utf-8")
        for group in {"", page["lang" if page["set"] == "daniel" else "page_type"] or ""}:
            groups[page["set"], group].append((page, result.markdown if result.status == "ok" else ""))
    return {f"{name} {group}".strip(): round(METRICS[name](groups[name, group]), 4) for name, group in sorted(groups)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--folds", type=int)
    parser.add_argument("--epochs", type=int, default=Settings().epochs)
    parser.add_argument("--keep", type=Path, help="a folder for the folds' models; those that are there are reused")
    args = parser.parse_args()
    settings = Settings(epochs=args.epochs)
    if not args.folds:
        np.savez(WEIGHTS, allow_pickle=False, **fit(examples_of(read_pages(args.corpus, TRAINING_SETS)), settings))
        return
    examples: list[Example] = []
    models: list[Arrays] = []
    for fold in range(args.folds):
        path = args.keep and args.keep / f"fold-{fold}-of-{args.folds}.npz"
        if path and path.exists():
            models.append(dict(np.load(path)))
            continue
        examples = examples or examples_of(read_pages(args.corpus, TRAINING_SETS))
        models.append(fit([example for example in examples if example.site % args.folds != fold], settings))
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(path, allow_pickle=False, **models[-1])
    print(json.dumps(cross_validate(args.corpus, models), indent=1))


if __name__ == "__main__":
    main()
