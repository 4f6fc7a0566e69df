"""A real Ollama with a home of its own, which serves one GGUF file under two chat templates."""

import os
import subprocess
from contextlib import contextmanager

from tests.support.processes import accepts_connections, free_port, running

_PARAMETERS = "PARAMETER num_ctx 2048\nPARAMETER num_thread 1\n"
# ChatML that leaves a last assistant message open. The model's own template closes it and starts a new turn.
_CONTINUING = (
    "{{ range $index, $message := .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}"
    "{{ if gt (len (slice $.Messages $index)) 1 }}<|im_end|>\n"
    '{{ else if ne .Role "assistant" }}<|im_end|>\n<|im_start|>assistant\n'
    "{{ end }}{{ end }}"
)
_MODELS = {"smol": "", "smol-prefill": f'TEMPLATE """{_CONTINUING}"""\nPARAMETER stop <|im_end|>\n'}


@contextmanager
def serving(ollama, model_file, home):
    """Yield the server's root URL."""
    port = free_port()
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("OLLAMA_") and not name.upper().endswith("_PROXY")
    }
    variables |= {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NUM_PARALLEL": "1",
    }
    with running([ollama, "serve"], ready=lambda: accepts_connections(port), env=variables):
        for name, settings in _MODELS.items():
            recipe = home / f"{name}.modelfile"
            recipe.write_text(f'FROM "{model_file}"\n{_PARAMETERS}{settings}', encoding="utf-8")
            created = subprocess.run([ollama, "create", name, "-f", recipe], env=variables, capture_output=True)
            if created.returncode:
                raise RuntimeError(f"Ollama did not create {name}:\n{created.stderr.decode(errors='replace')[-2000:]}")
        yield f"http://127.0.0.1:{port}"
