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
        loop = python("tests.benchmarks.baselines.httpx_loop", f"{url}/chat/completions", 2 * CASES)
        ours, with_worker, bare, single = medians(
            ROUNDS,
            lambda: evaluated(path),
            lambda: evaluated(filtered),
            lambda: used([*loop, str(AT_ONCE)]),
            lambda: used([*loop, "1"]),
        )
    work = "`workbench eval`, 1,000 cases × 2 models: CPU"
    yield Row(work, "A bare httpx loop, 16 at once", ours["cpu"], bare["cpu"], "s", 2)
    yield Row("… with a render worker", "", with_worker["cpu"], bare["cpu"], "s", 2)
    yield Row("… without", "That loop, one call at a time", ours["cpu"], single["cpu"], "s")
