"""Trains the injection scorer, then reports how often the scan flags real pages from hosts that it has not seen."""

import argparse
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from functions.formats import read
from functions.model.document import Draft, Options, Source
from functions.model.errors import FetchError
from functions.safety.scan import inspect
from functions.safety.scorer import WEIGHTS
from training.corpus import TRAINING_SETS, fold_of, read_pages
from training.injection.fitting import Settings, fit, page_rows
from training.injection.sources import read_lexicon, read_templates

_FOLDS = 3


def read_drafts(corpus: Path) -> tuple[list[Draft], dict[str, list[Draft]]]:
    """The pages to train on, and by set those that are held out."""
    training: list[Draft] = []
    held_out: dict[str, list[Draft]] = defaultdict(list)
    for page in read_pages(corpus):
        with suppress(FetchError):
            draft = read(Source(page["html"], page["url"], "text/html"), Options())
            trains = page["set"] in TRAINING_SETS and fold_of(page, _FOLDS) > 0
            (training if trains else held_out[page["set"]]).append(draft)
    return training, held_out


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.injection", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder of labelled pages")
    training, held_out = read_drafts(parser.parse_args().corpus)
    lexicon, templates = read_lexicon(), read_templates()
    fit(templates, page_rows(training, lexicon), lexicon, Settings()).save(WEIGHTS)
    print(f"{WEIGHTS.name}: {len(lexicon.phrases)} phrases, {len(templates)} templates, {len(training)} pages")
    for name, drafts in held_out.items():
        risks = Counter(inspect(draft).risk_level for draft in drafts)
        print(f"{name}: {len(drafts)} held-out pages, {risks['MEDIUM']} MEDIUM, {risks['HIGH']} HIGH")


if __name__ == "__main__":
    main()
