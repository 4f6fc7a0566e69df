"""Things from outside the project that some tests need."""

import http.client
import importlib.util
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import ollama
from tests.support.private_keyring import private_keyring
from tests.support.processes import accepts_connections, free_port, running

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
_OLDEST_NODE = 24
_NPM_PACKAGES = ("dotprompt", "promptfoo", "typescript", "@types/node")


@dataclass(frozen=True)
class Proxy:
    port: int
    user: str
    password: str


def unavailable(reason):
    """Skip on a user's machine. In CI, where everything was installed, fail."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name, package):
    return shutil.which(name) or unavailable(f"{name} is not installed (package {package})")


@pytest.fixture(scope="session")
def llama_server():
    """The base URL of a real llama-server, which serves SmolLM2-135M-Instruct as "smol"."""
    with serving_llama() as url:
        yield url


@pytest.fixture(scope="session")
def llama_tools_server():
    """Like `llama_server`, with a chat template that has tools."""
    with serving_llama("--jinja", "--chat-template-file", Path(__file__).with_name("tools.jinja")) as url:
        yield url


@contextmanager
def serving_llama(*options):
    server = shutil.which("llama-server", path=TOOLS / "llama" / "bin") or program("llama-server", "llama.cpp")
    model = _smol_file()
    port = free_port()
    command = [server, "--model", model, "--alias", "smol", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--offline", *options]
    # The user's own LLAMA_API_KEY or LLAMA_ARG_* would change the server.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    with running(command, ready=lambda: _is_healthy(port), env=variables):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="session")
def ollama_server(tmp_path_factory):
    """The root URL of a real Ollama. "smol" has its stock template; "smol-prefill" continues an assistant message."""
    server = shutil.which("ollama", path=TOOLS / "ollama" / "bin") or program("ollama", "ollama")
    with ollama.serving(server, _smol_file(), tmp_path_factory.mktemp("ollama")) as url:
        yield url


@pytest.fixture
def gnome_keyring(home, monkeypatch):
    """An unlocked Secret Service, for this process and its children. It comes after `home`, which clears the bus."""
    if sys.platform != "linux":
        unavailable("GNOME Keyring is tested on Linux only")
    with private_keyring(program("dbus-daemon", "dbus"), program("gnome-keyring-daemon", "gnome-keyring")) as keyring:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", keyring.bus_address)
        monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.SecretService.Keyring")
        yield keyring


@pytest.fixture(scope="session")
def xvfb(tmp_path_factory):
    """The DISPLAY of a real X server. A child process also needs QT_QPA_PLATFORM=xcb to use it."""
    with x_server(tmp_path_factory.mktemp("xvfb")) as display:
        yield display


@contextmanager
def x_server(folder):
    if sys.platform != "linux":
        unavailable("Qt uses an X server on Linux only")
    server = program("Xvfb", "xvfb")
    program("xdotool", "xdotool")
    if libraries := _missing_xcb_libraries():
        unavailable(f"Qt's xcb plugin lacks {', '.join(libraries)}")
    # Xvfb picks a free display, and writes its number once it is ready.
    number = folder / "display"
    with number.open("wb") as file:
        # Without -noreset the server restarts when its last client leaves, and may refuse the next.
        command = [server, "-displayfd", str(file.fileno()), "-screen", "0", "1440x900x24", "-noreset"]
        command += ["-nolisten", "tcp"]
        with running(command, ready=lambda: number.read_bytes().endswith(b"\n"), pass_fds=[file.fileno()]):
            yield f":{int(number.read_bytes())}"


@pytest.fixture
def tinyproxy(tmp_path_factory):
    """An HTTP proxy that wants a password. Its configuration file accepts only plain ones."""
    server = program("tinyproxy", "tinyproxy-bin")
    proxy = Proxy(free_port(), "tester", "tinyproxy-secret")
    configuration = tmp_path_factory.mktemp("tinyproxy") / "tinyproxy.conf"
    configuration.write_text(
        f"Listen 127.0.0.1\nPort {proxy.port}\nTimeout 60\nBasicAuth {proxy.user} {proxy.password}\n", encoding="utf-8"
    )
    with running([server, "-d", "-c", configuration], ready=lambda: accepts_connections(proxy.port)):
        yield proxy


@pytest.fixture
def microsocks():
    """A SOCKS5 proxy whose password breaks a URL unless it is escaped."""
    server = program("microsocks", "microsocks")
    proxy = Proxy(free_port(), "tester", "p@ss:w/#%41")
    command = [server, "-i", "127.0.0.1", "-p", str(proxy.port), "-u", proxy.user, "-P", proxy.password]
    with running(command, ready=lambda: accepts_connections(proxy.port)):
        yield proxy


@pytest.fixture(scope="session")
def node():
    """The path of a Node that is new enough to run TypeScript and promptfoo."""
    binary = shutil.which("node", path=TOOLS / "node" / "bin") or program("node", "nodejs")
    version = subprocess.run([binary, "--version"], capture_output=True, text=True, check=True).stdout.strip()
    if int(version.removeprefix("v").split(".")[0]) < _OLDEST_NODE:
        unavailable(f"Node {version} is older than {_OLDEST_NODE}")
    return Path(binary)


@pytest.fixture(scope="session")
def npm_folder():
    """The folder whose node_modules holds the packages. Node finds them when it runs `--eval` there."""
    folder = TOOLS / "npm"
    if missing := [name for name in _NPM_PACKAGES if not (folder / "node_modules" / name / "package.json").exists()]:
        unavailable(f"{folder} lacks the npm packages {', '.join(missing)}")
    return folder


@pytest.fixture(scope="session")
def without_network():
    start = offline_command()
    trial = subprocess.run([*start, "true"], capture_output=True, text=True)
    if trial.returncode:
        pytest.skip(f"a network namespace cannot be made: {trial.stderr.strip()}")
    return start


def offline_command():
    """The start of a command that runs the rest in a network of its own, which has nothing but loopback."""
    start = [program("unshare", "util-linux"), "-rn", "sh", "-c", '"$0" link set lo up && exec "$@"']
    return [*start, shutil.which("ip", path="/usr/sbin:/sbin") or program("ip", "iproute2")]


def _smol_file():
    from tests.support import smol_gguf  # slow to import

    try:
        return smol_gguf.model_file()
    except smol_gguf.DownloadError as error:
        unavailable(str(error))


def _is_healthy(port):
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except OSError:
        return False


def _missing_xcb_libraries():
    plugin = Path(importlib.util.find_spec("PySide6").origin).parent / "Qt" / "plugins" / "platforms" / "libqxcb.so"
    links = subprocess.run(["ldd", plugin], capture_output=True, text=True, check=True).stdout
    return sorted({line.split()[0] for line in links.splitlines() if line.endswith("not found")})
