"""A real GNOME Keyring on a bus of its own, out of reach of the user's."""

import os
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.processes import running

# With no service folders, the bus can start nothing: no second keyring, and no password prompt.
_BUS_CONFIGURATION = """\
<busconfig>
  <type>session</type>
  <listen>{address}</listen>
  <policy context="default">
    <allow own="*"/>
    <allow send_destination="*"/>
    <allow receive_sender="*"/>
  </policy>
</busconfig>
"""


@dataclass(frozen=True)
class PrivateKeyring:
    folder: Path
    """The daemon's home. The keyring's files are in data/keyrings."""

    @property
    def bus_address(self):
        return f"unix:path={self.folder / 'bus'}"

    def lock(self):
        with self._default_collection() as collection:
            collection.lock()

    def is_unlocked(self):
        from secretstorage import SecretStorageException

        try:
            with self._default_collection() as collection:
                return not collection.is_locked()
        except (SecretStorageException, ConnectionError):
            return False

    @contextmanager
    def _default_collection(self):
        # Imported here because they are installed on Linux only.
        from jeepney.io.blocking import open_dbus_connection
        from secretstorage import Collection

        with open_dbus_connection(self.bus_address) as connection:
            yield Collection(connection)


@contextmanager
def private_keyring(dbus_daemon, keyring_daemon):
    # pytest's own temporary paths can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="keyring-") as name:
        folder = Path(name)
        keyring = PrivateKeyring(folder)
        configuration = folder / "bus.conf"
        configuration.write_text(_BUS_CONFIGURATION.format(address=keyring.bus_address), encoding="utf-8")
        # Built from nothing, so that no DISPLAY or GNOME_KEYRING_CONTROL leads to the user's session.
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": name,
            "XDG_RUNTIME_DIR": name,
            "XDG_DATA_HOME": str(folder / "data"),
            "DBUS_SESSION_BUS_ADDRESS": keyring.bus_address,
        }
        bus = [dbus_daemon, "--nofork", f"--config-file={configuration}"]
        daemon = [keyring_daemon, "--foreground", "--unlock", "--components=secrets"]
        with (
            running(bus, ready=(folder / "bus").exists, env=variables),
            running(daemon, ready=keyring.is_unlocked, standard_input=b"test password", env=variables),
        ):
            yield keyring
