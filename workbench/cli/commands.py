"""Where each command is, in the order of the help."""

COMMANDS = {
    "open": "workbench.cli.window:open_window",
    "render": "workbench.cli.render:render",
    "run": "workbench.cli.run:run",
    "eval": "workbench.cli.evaluate:evaluate",
    "ablate": "workbench.cli.tune:ablate",
    "optimize": "workbench.cli.tune:optimize",
    "lint": "workbench.cli.lint:lint",
    "desk": "workbench.cli.desk:desk",
    "export": "workbench.cli.export:export",
    "import": "workbench.cli.importing:import_prompt",
    "history": "workbench.cli.history:app",
    "replay": "workbench.cli.replay:replay",
    "connection": "workbench.cli.connection:app",
}
