"""Measures `workbench optimize` beside random examples and DSPy. docs/performance.md has the method."""

import argparse
import csv
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import venv
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support import smol_gguf
from tests.support.processes import free_port, running
from tests.support.projects import corpus, write_project
from workbench.evaluation.statistics import mcnemar, wilson

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
SETS = {"clinc150": "clinc150_6intents.csv", "banking77": "banking77_6intents.csv"}
SEARCH_CALLS, EXAMPLES, SEED = 400, 12, 0
DSPY_VERSION = "3.5.1"
# Rows of each label. What is left of a label is held out.
TRAIN, VALIDATION = 10, 10
PROJECT = {
    "models": ["local/smollm2-360m"],
    "params": {"temperature": 0, "max_tokens": 10},
    "checks": [{"type": "equals", "value": "{{ label }}"}],
}


@dataclass(frozen=True)
class Task:
    folder: Path
    rows: list[dict[str, str]]
    server: str | None

    @property
    def instruction(self):
        labels = ", ".join(sorted({row["label"] for row in self.rows}))
        return f"Classify the message as one of: {labels}. Answer with the label only."

    def part(self, name):
        return [row for row in self.rows if row["split"] == name]

    def project(self, name, rows, examples=()):
        layers = {"system": self.instruction, "purpose": "{{ text }}"}
        if examples:
            layers["instruction"] = [{"examples": [{"input": row["text"], "output": row["label"]} for row in examples]}]
        return write_project(self.folder / f"{name}.project.json", layers, cases=rows, **PROJECT)


def split_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    chance = random.Random(SEED)
    for label in sorted({row["label"] for row in rows}):
        free = [row for row in rows if row["label"] == label and row.get("split") != "test"]
        chance.shuffle(free)
        for place, row in enumerate(free):
            row["split"] = "train" if place < TRAIN else "validation" if place < TRAIN + VALIDATION else "test"
    return rows


def workbench(home, *arguments):
    """Runs a command with its answers cached in `home`. All homes share the embedded models."""
    models = home / "cache" / "models"
    if not models.exists():
        models.parent.mkdir(parents=True, exist_ok=True)
        (TOOLS / "models").mkdir(parents=True, exist_ok=True)
        models.symlink_to(TOOLS / "models")
    variables = os.environ | {"WORKBENCH_HOME": str(home), "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
    command = [sys.executable, "-m", "workbench", *map(str, arguments), "--json"]
    done = subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True)
    # 1 only says that some cases failed.
    if done.returncode not in (0, 1):
        raise RuntimeError(f"workbench {arguments[0]} ended with {done.returncode}: {done.stdout[:2000]}")
    return json.loads(done.stdout)


def passes(report):
    return [cell["status"] == "passed" for cell in sorted(report["cells"], key=lambda cell: cell["case"])]


def scored(task, name, part, examples=()):
    path = task.project(f"{name}-{part}", task.part(part), examples)
    return passes(workbench(task.folder / "home", "eval", path))


def draw(task, number):
    return random.Random(SEED + number).sample(task.part("train"), EXAMPLES)


def one_line(task):
    return {"calls": 0, "passed": scored(task, "one-line", "test")}


def random_draw(task):
    return {"calls": 0, "passed": scored(task, "draw-0", "test", draw(task, 0))}


def best_draw(task):
    size = len(task.part("validation"))
    scores = [sum(scored(task, f"draw-{n}", "validation", draw(task, n))) for n in range(SEARCH_CALLS // size)]
    best = scores.index(max(scores))
    passed = scored(task, f"draw-{best}", "test", draw(task, best))
    return {"calls": size * len(scores), "passed": passed, "validation": scores}


def ours(task, *options):
    name, test = "ours" + "".join(options), task.part("test")
    home, start = task.folder / name, task.folder / f"{name}.start.json"
    if not start.exists():
        # It begins with the baselines' cache, so that the one-line prompt is not asked the held-out rows twice.
        one_line(task)
        shutil.copytree(task.folder / "home", home, symlinks=True, dirs_exist_ok=True)
        start.write_text(str(answers_in(home)))
    path = task.project(name, task.rows)
    report = workbench(
        home, "optimize", path, "--budget", SEARCH_CALLS + 2 * len(test), "--split-by", "split", *options
    )
    # The command's own count leaves out the calls of an earlier, interrupted run.
    calls = answers_in(home) - int(start.read_text()) - (len(test) if report["variant"] else 0)
    # The held-out answers are in the cache by now. This only reads them row by row.
    cases = task.folder / "test.jsonl"
    cases.write_text("".join(json.dumps(row) + "\n" for row in test), encoding="utf-8")
    passed = passes(workbench(home, "eval", path, "--variant", report["variant"] or "main", "--cases", cases))
    assert report["held_out"] == len(test) and round(report["after"] * len(test)) == sum(passed), report
    return {"calls": calls, "passed": passed, "report": report}


def answers_in(home):
    """An answer whose examples were chosen by embeddings is cached under two keys."""
    with closing(sqlite3.connect(home / "cache" / "answers.sqlite")) as cache:
        return cache.execute("SELECT count(DISTINCT json_extract(answer, '$.id')) FROM answers").fetchone()[0]


def dspy_python():
    folder = TOOLS / "dspy"
    python, complete = folder / "bin" / "python", folder / f"complete-{DSPY_VERSION}"
    if not complete.exists():
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", f"dspy=={DSPY_VERSION}"], check=True)
        complete.touch()
    return python


def with_dspy(task):
    job = task.folder / "dspy.job.json"
    parts = {part: task.part(part) for part in ("train", "validation", "test")}
    job.write_text(json.dumps({"instruction": task.instruction, "calls": SEARCH_CALLS, **parts}), encoding="utf-8")
    # It gets none of the user's keys or proxies. Without the first variable, DSPy downloads a list of prices.
    variables = {"LITELLM_LOCAL_MODEL_COST_MAP": "true", "DSPY_CACHEDIR": str(task.folder / "dspy-cache")}
    command = [dspy_python(), "-I", Path(__file__).with_name("optimiser_dspy.py")]
    with nullcontext(task.server) if task.server else serving_llama(smol_gguf.model_file("360M")) as url:
        subprocess.run([*command, url, job], env=variables, stdout=sys.stderr, check=True)
    return json.loads(job.with_name("dspy.outcome.json").read_bytes())


@contextmanager
def serving_llama(model):
    """One slot, so that each request reuses the start of the one before."""
    server, port = shutil.which("llama-server", path=TOOLS / "llama" / "bin") or "llama-server", free_port()
    command = [server, "--model", model, "--alias", "smol", "--host", "127.0.0.1", "--port", str(port), "--offline"]
    command += ["--ctx-size", "4096", "--parallel", "1", "--threads", str(max(1, os.cpu_count() // 2))]
    # Three times as fast at writing in conda-forge's build, which has no vector instructions for half precision.
    command += ["--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32"]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    with running(command, ready=lambda: is_healthy(port), env=variables):
        yield f"http://127.0.0.1:{port}/v1"


def is_healthy(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


METHODS = {
    "one-line": one_line,
    "random": random_draw,
    "best-random": best_draw,
    "dspy": with_dspy,
    "ours": ours,
    "ours-fixed": lambda task: ours(task, "--fixed-examples"),
}


def measure(task, method):
    path = task.folder / f"{method}.result.json"
    if not path.exists():
        print(f"{task.folder.name}: {method}", file=sys.stderr, flush=True)
        task.folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(METHODS[method](task)), encoding="utf-8")


def table(tasks):
    """Every result so far, as Markdown. `p` is McNemar's, of the default optimiser against that row."""
    lines = ["| Set | Method | Held-out accuracy | 95% interval | Search calls | p |", "|---" * 6 + "|"]
    for task in tasks:
        paths = {method: task.folder / f"{method}.result.json" for method in METHODS}
        results = {method: json.loads(path.read_bytes()) for method, path in paths.items() if path.exists()}
        for method, result in results.items():
            right, count = sum(result["passed"]), len(result["passed"])
            low, high = wilson(right / count, count)
            p_value = ""
            if "ours" in results and method != "ours":
                pairs = list(zip(results["ours"]["passed"], result["passed"], strict=True))
                p_value = f"{mcnemar(pairs.count((True, False)), pairs.count((False, True))):.2g}"
            figures = f"{right / count:.1%} ({right}/{count}) | {low:.1%} to {high:.1%} | {result['calls']} | {p_value}"
            lines.append(f"| {task.folder.name} | {method} | {figures} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=TOOLS / "optimiser-benchmark", help="for caches and results")
    parser.add_argument("--only", action="append", choices=METHODS, help="run this method; may be repeated")
    parser.add_argument("--set", action="append", choices=SETS, help="run on this set; may be repeated")
    parser.add_argument("--server", metavar="URL", help="a running llama.cpp server with the 360M model, for DSPy")
    options = parser.parse_args()
    if corpus() is None:
        parser.error(f"WORKBENCH_CORPUS must name a folder whose datasets/ has {' and '.join(SETS.values())}")
    folder = options.folder.resolve()
    rows = {name: split_rows(corpus("datasets", file)) for name, file in SETS.items()}
    tasks = {name: Task(folder / name, rows[name], options.server) for name in SETS}
    for method in options.only or METHODS:
        for name in options.set or SETS:
            measure(tasks[name], method)
    print(table(tasks.values()))


if __name__ == "__main__":
    main()
