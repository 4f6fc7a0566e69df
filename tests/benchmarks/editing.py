"""From a keystroke to the updated preview."""

from tests.benchmarks.measuring import Row, figures, medians, new_home
from tests.benchmarks.screen import own_screen
from tests.support.projects import write_project

_KEYSTROKES, _ROUNDS = 100, 3
_PARAGRAPH = (
    "Rule {number}: answer {{{{ customer }}}} in plain words, and never promise what the handbook does not.\n"
    "{{% if strict %}}Quote the section that you rely on, and say so when there is none that fits.{{% endif %}}\n"
)


def _project(folder):
    template = (
        '{{ "" }}Read this first. '
        + "".join(_PARAGRAPH.format(number=number) for number in range(104))
        + "{{ handbook }}"
    )
    handbook = "".join(
        f"Section {number:05}: returns are taken for thirty days, with a receipt, in any of our shops.\n"
        for number in range(24_000)
    )
    assert len(template) >= 20_000 and len(handbook) >= 2_000_000
    variables = {"customer": "Ada", "strict": True, "handbook": handbook}
    return write_project(folder / "long.json", {"purpose": template}, variables=variables, models=["bench/a"])


def rows(folder):
    path = _project(folder)
    with own_screen(folder), new_home(folder):
        ours, in_tag, bare = medians(
            _ROUNDS,
            lambda: figures("tests.benchmarks.windows.keystrokes", path, _KEYSTROKES, len('{{ "" }}')),
            lambda: figures("tests.benchmarks.windows.keystrokes", path, _KEYSTROKES, len('{{ "')),
            lambda: figures("tests.benchmarks.baselines.preview", path, _KEYSTROKES),
        )
    baseline = "Jinja2 and `setPlainText`"
    yield Row("Keystroke to updated preview, p95", baseline, ours["preview"], bare["preview"], "s", 1)
    yield Row("… typing inside a tag", "", in_tag["preview"], bare["preview"], "s", 1)
    yield Row("… to the character in the editor", "", max(ours["echo"], in_tag["echo"]), bare["preview"], "s")
