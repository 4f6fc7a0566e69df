"""DSPy's side of `optimiser.py`, which runs this file in an environment of its own: URL, then a job's JSON file.

It writes `dspy.outcome.json` beside the job. DSPy's cache is kept there too, so a second run resumes.
"""

import json
import sys
from pathlib import Path
from typing import Literal

import dspy
from dspy.lm15 import AccessPolicy, ModelSupport, OpenAIChatCompat, ProviderDefinition, register_provider
from dspy.utils.exceptions import AdapterParseError

# Its answers carry field markers, so they need more room than a bare label.
MAX_TOKENS = 32
TRIAL_EXAMPLES, TRIAL_ROWS = 12, 8
# Calls that are kept back for bootstrapping the candidates' examples.
BOOTSTRAP_CALLS = 40
# Falling back to JSON would cost a second call for what the JSON adapter does in one.
ADAPTERS = {
    "chat": dspy.ChatAdapter(use_json_adapter_fallback=False),
    "json": dspy.JSONAdapter(),
    "xml": dspy.XMLAdapter(use_json_adapter_fallback=False),
}

requests = set()


class CountingLM(dspy.LM):
    """Counts distinct requests, which is what reaches the server through the cache, however often a run is resumed."""

    def update_history(self, entry):
        requests.add(repr(entry["request"]))


def counted(work):
    before = len(requests)
    return work(), len(requests) - before


def connect(url):
    # DSPy sends a JSON schema only to a provider that is declared to take one.
    access = AccessPolicy(provider="llama-server", base_url=url)
    compat = OpenAIChatCompat(instruction_role="system", max_tokens_field="max_tokens")
    definition = ProviderDefinition.chat(access, compat=compat)
    register_provider(definition, supports=ModelSupport(response_schema=True))
    return CountingLM("llama-server/smol", api_key="none", temperature=0, max_tokens=MAX_TOKENS, timeout=600)


def exact_match(example, prediction, trace=None):
    return prediction.label == example.label


def scored(program, examples):
    """For each example, whether the answer is right, or None if it cannot be parsed."""

    def score(example):
        try:
            return exact_match(example, program(**example.inputs()))
        except AdapterParseError:
            return None

    return [score(example) for example in examples]


def try_adapters(program, train):
    taught = dspy.LabeledFewShot(TRIAL_EXAMPLES).compile(program, trainset=train[TRIAL_ROWS:])
    trials = {}
    for name, adapter in ADAPTERS.items():
        with dspy.context(adapter=adapter):
            scores, calls = counted(lambda: scored(taught, train[:TRIAL_ROWS]))
        trials[name] = {"right": scores.count(True), "unparsed": scores.count(None), "calls": calls}
        print(name, trials[name], flush=True)
    return trials


def search(program, train, validation, calls):
    candidates = (calls - BOOTSTRAP_CALLS) // len(validation)
    optimiser = dspy.BootstrapFewShotWithRandomSearch(
        exact_match, num_candidate_programs=candidates - 2, num_threads=1, max_errors=calls
    )
    # Candidate -3 has no examples, and would waste its share of the calls.
    return optimiser.compile(program, trainset=train, valset=validation, restrict=range(-2, candidates - 2))


def main(url, path):
    job = json.loads(path.read_bytes())
    dspy.configure_cache(disk_cache_dir=str(path.with_name("dspy-cache")))
    dspy.configure(lm=connect(url))
    train, validation, test = (
        [dspy.Example(text=row["text"], label=row["label"]).with_inputs("text") for row in job[part]]
        for part in ("train", "validation", "test")
    )
    labels = Literal[tuple(sorted({example.label for example in train}))]
    fields = {"text": (str, dspy.InputField()), "label": (labels, dspy.OutputField())}
    program = dspy.Predict(dspy.Signature(fields, job["instruction"]))

    trials = try_adapters(program, train)
    # A tie goes to the one that was parsed more often, and then to the default, which is first.
    adapter = max(trials, key=lambda name: (trials[name]["right"], -trials[name]["unparsed"]))
    dspy.configure(adapter=ADAPTERS[adapter])
    best, calls = counted(lambda: search(program, train, validation, job["calls"]))
    scores, held_out_calls = counted(lambda: scored(best, test))
    outcome = {
        "calls": calls,
        "passed": [bool(score) for score in scores],
        "unparsed": scores.count(None),
        "held_out_calls": held_out_calls,
        "adapter": adapter,
        "trials": trials,
        "validation": {candidate["seed"]: candidate["score"] for candidate in best.candidate_programs},
    }
    path.with_name("dspy.outcome.json").write_text(json.dumps(outcome), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
