"""Coverage-guided fuzzing, which needs atheris: `python -m tests.fuzz TARGET FOLDER [SECONDS]`.

The run goes on past a finding. The shortest input of each kind is saved in FOLDER, as is the corpus.
"""

import sys
import time
import traceback
from hashlib import sha256
from pathlib import Path

import atheris

SLOW_S = 1.0


def main(name, folder, seconds="120"):
    atheris.instrument_imports(include=["functions"], enable_loader_override=False).__enter__()  # some are lazy
    from tests.fuzz.targets import TARGETS

    target, corpus, words = TARGETS[name], Path(folder, name), Path(folder, f"{name}.dict")
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / str(number)).write_text(seed, "utf-8")
        target.check(seed.encode())
    words.write_text("".join('"' + "".join(f"\\x{byte:02x}" for byte in w.encode()) + '"\n' for w in target.words))

    def save(kind, data):
        file = Path(folder, f"{name}-{sha256(kind.encode()).hexdigest()[:8]}.finding")
        if not file.exists() or len(data) < file.stat().st_size:
            file.write_bytes(data)
            print(f"{file}: {kind}", flush=True)

    def run(data):
        started = time.process_time()
        try:
            target.check(data)
        except Exception as error:  # noqa: BLE001 - each is a finding
            where = traceback.extract_tb(error.__traceback__)[-1]
            save(f"{type(error).__name__} in {where.name}, line {where.lineno}", data)
        if time.process_time() - started > SLOW_S:
            save("slow", data)

    flags = [
        f"-dict={words}",
        f"-max_total_time={seconds}",
        "-max_len=2000",
        "-timeout=60",
        f"-artifact_prefix={folder}/",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *flags], run)
    atheris.Fuzz()


main(*sys.argv[1:])
