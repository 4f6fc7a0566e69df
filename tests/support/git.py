"""Real repositories on this machine, apart from the user's own settings."""

import os
import subprocess

_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
}


def git(folder, *words, check=True):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(["git", *words], cwd=folder, env=inherited | _ENVIRONMENT, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Change")


def clone(theirs):
    """Makes the folder a repository, and returns a clone of it."""
    git(theirs, "init", "--initial-branch", "main")
    commit(theirs)
    git(theirs.parent, "clone", theirs.name, "mine")
    return theirs.parent / "mine"
