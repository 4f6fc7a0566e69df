"""`workbench eval`, beside a bare HTTP loop."""

from tests.benchmarks.measuring import Row, measured, medians, new_home, python
from tests.support.projects import write_project

AT_ONCE, CASES, ROUNDS = 16, 1000, 3
CHECKS = [{"type": "contains", "value": "positive"}, {"type": "regex", "value": "^[a-z]+$"}]
PROMPT = "Classify the sentiment: {{ text }}"
FILTERED = "Classify the sentiment: {{ text | trim }}"  # which takes a render worker


def project(folder, cases, prompt=PROMPT):
    lines = (f"Review number {number}: I liked it\n" for number in range(cases))
    (folder / f"{cases}.csv").write_text("text\n" + "".join(lines))
    fields = {"models": ["bench/a", "bench/b"], "cases": f"{cases}.csv", "checks": CHECKS}
    return write_project(folder / f"{cases}-{len(prompt)}.json", {"purpose": prompt}, **fields)


def used(command, **options):
    seconds, cpu, mebibytes, _ = measured(command, **options)
    return {"seconds": seconds, "cpu": cpu, "MiB": mebibytes}


def evaluated(path):
    """It ends with 0 only if every cell passed."""
    return used(python("workbench", "eval", path, "--no-cache", "--concurrency", AT_ONCE))


def rows(folder):
    path, filtered = project(folder, CASES), project(folder, CASES, FILTERED)
    with new_home(folder) as url:
        loop = python("tests.benchmarks.baselines.httpx_loop", f"{url}/chat/completions", 2 * CASES, AT_ONCE)
        evaluated(path)  # fills the cache of bytecode
        ours, with_worker, bare = medians(5, lambda: evaluated(path), lambda: evaluated(filtered), lambda: used(loop))
    yield Row("`workbench eval`, 1,000 cases × 2 models: CPU", "A bare httpx loop", ours["cpu"], bare["cpu"], "s", 2)
    yield Row("… with a render worker", "", with_worker["cpu"], bare["cpu"], "s", 2)
