"""Whether keys can be stored."""

import os
import sys

from workbench.app.doctor.report import Finding
from workbench.connections.vault import KeyringUnavailableError, NoKeyringError, Vault
from workbench.core.i18n import tr
from workbench.core.phrases import sentences


def check_keyring(vault: Vault) -> Finding:
    """Blocks, for ten seconds at most."""
    try:
        return Finding("keyring", "keyring", "ok", tr("{name} is ready to store keys.", name=vault.describe()))
    except NoKeyringError as error:
        fix = tr("Keep keys in environment variables, such as OPENAI_API_KEY.")
        if sys.platform == "linux":
            fix = sentences(fix, tr("Or install and start GNOME Keyring or KWallet."))
        return Finding("keyring", "keyring", "note", sentences(error.message, tr("Keys cannot be saved.")), fix)
    except KeyringUnavailableError as error:
        fix = tr("Unlock it in your system's password manager, or log in again.")
        if os.environ.get("PYTHON_KEYRING_BACKEND"):
            fix = sentences(fix, tr("PYTHON_KEYRING_BACKEND chose this one; unset it to use the system's own."))
        return Finding("keyring", "keyring", "problem", error.message, fix)
