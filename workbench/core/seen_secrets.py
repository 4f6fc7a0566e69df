"""The secrets that this process has handled. A log line or a fault's report belongs to no call that could name them."""

_seen: set[str] = set()


def note_secrets(*secrets: object) -> None:
    _seen.update([secret for secret in secrets if secret and isinstance(secret, str)])


def seen_secrets() -> set[str]:
    return _seen.copy()
