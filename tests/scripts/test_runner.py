import pytest

from workbench.core.errors import FileError
from workbench.scripts.runner import NotAllowedError, ScriptError


@pytest.fixture
def write(tmp_path):
    def files(texts):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return files


@pytest.fixture
def run(services, write, tmp_path):
    def allowed(source, **options):
        write({"code/main.py": source})
        services.consents.grant(services.scripts.code(tmp_path, "code/main.py:work"))
        return services.scripts.call(tmp_path, "code/main.py:work", **options)

    return allowed


def test_a_function_may_print_await_and_import_its_neighbours(run, write):
    write({"code/lib/one.py": "from .two import N", "code/lib/two.py": "N = 2"})
    assert run("from lib.one import N\nasync def work():\n    print('noise', flush=True)\n    return N") == 2


def test_a_script_does_not_inherit_keys(run, monkeypatch):
    monkeypatch.setenv("MY_SECRET", "planted")
    assert run("import os\ndef work(): return ['MY_SECRET' in os.environ, 'PATH' in os.environ]") == [False, True]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def works(): pass", "has no function “work”.*works"),
        ("def work(): return {1}", "returned a set"),
        ("import sys\nsys.exit(3)", "code/main.py, line 2: SystemExit: 3"),
        ("import os\nos._exit(0)", "ended unexpectedly"),
        ("__import__('unseen')", "No module named 'unseen'"),
    ],
)
def test_a_fault_is_explained(run, write, source, message):
    write({"code/unseen.py": "", "unseen.py": ""})
    with pytest.raises(ScriptError, match=message):
        run(source)


def test_an_endless_function_is_stopped(run):
    with pytest.raises(ScriptError, match=r"stopped after 0\.1 seconds"):
        run("while True: pass", seconds=0.1)


def test_consent_holds_for_one_function_in_one_folder(services, write, tmp_path):
    write(dict.fromkeys(("a/m.py", "b/m.py"), "f = g = int"))
    services.consents.grant(services.scripts.code(tmp_path / "a", "m.py:f"))
    assert services.scripts.call(tmp_path / "a", "m.py:f", "7") == 7
    for folder, reference in (("a", "m.py:g"), ("b", "m.py:f")):
        with pytest.raises(NotAllowedError):
            services.scripts.call(tmp_path / folder, reference)


@pytest.mark.parametrize(("reference", "message"), [("../m.py:f", "outside"), ("m.py:f", r"broken\.py, line 2")])
def test_an_unusable_script_is_refused_unrun(services, write, tmp_path, reference, message):
    write({"m.py": "f = int", "a/m.py": "import broken", "a/broken.py": "\ndef"})
    with pytest.raises(FileError, match=message):
        services.scripts.code(tmp_path / "a", reference)
