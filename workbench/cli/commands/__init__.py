"""A module for each command, with its options as `app`. Each imports what it needs only when it runs."""

# In the order of the help. A module has its command's name, with an underscore after a keyword of Python.
COMMANDS = (
    "open",
    "render",
    "run",
    "eval",
    "ablate",
    "optimize",
    "lint",
    "desk",
    "export",
    "import",
    "history",
    "replay",
    "connection",
    "doctor",
    "completion",
)

COMPLETION_VARIABLE = "_WORKBENCH_COMPLETE"  # a shell sets it to ask what may come next
