"""Install what Prompt Workbench needs, then run, test or check it. See docs/development.md."""

# Old Pythons must be able to parse this file, so that they reach the message below.
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        found = sys.version.split()[0]
        sys.exit("Prompt Workbench needs Python 3.11 or later, but this is Python " + found + ". Use a newer one.")

    from commands import main

    sys.exit(main(sys.argv[1:]))
