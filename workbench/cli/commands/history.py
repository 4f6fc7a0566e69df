"""`workbench history`"""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.options import (
    AsJson,
    ProjectFile,
    argument,
    flag,
    option,
)
from workbench.cli.output import print_json, say, write
from workbench.core.errors import InputError
from workbench.core.folders import Folders
from workbench.core.i18n import in_english, tr, trn
from workbench.core.jsontext import format_json
from workbench.core.widths import cut_to

if TYPE_CHECKING:
    from workbench.history.records import Owner, StoredRun, Summary
    from workbench.history.store import History

app = typer.Typer(name="history", help=tr("List, search and manage past runs."))

Run = Annotated[str, argument("RUN", tr("A run's id, the start of one, or “last”."))]
OfProject = Annotated[Path | None, option("--project", "PROJECT", tr("Only the runs of this project."))]
Starred = Annotated[bool, flag("--starred", tr("Only starred runs."))]
Most = Annotated[int, option("--limit", "N", tr("At most this many runs; 0 for all."), min=0, max=10**9)]

_LISTED, _MEGABYTE = 20, 2**20


@contextmanager
def opened() -> Iterator["History"]:
    from workbench.history.store import History

    with closing(History(Folders.for_user())) as history:
        yield history


def stored_run(history: "History", name: str) -> "StoredRun":
    if run := history.load(history.resolve(name).number):
        return run
    raise InputError(tr("There is no run “{name}” in the history.", name=name))


@app.callback(invoke_without_command=True)
def _history(
    context: typer.Context,
    project: OfProject = None,
    starred: Starred = False,
    most: Most = _LISTED,
    as_json: AsJson = False,
) -> None:
    if context.invoked_subcommand is None:
        search([], project, starred, most, as_json)
    elif project or starred or as_json or most != _LISTED:
        raise InputError(tr("Give the options after “{command}”.", command=context.invoked_subcommand))


@app.command("list", help=tr("List the runs, newest first."))
def list_runs(
    project: OfProject = None, starred: Starred = False, most: Most = _LISTED, as_json: AsJson = False
) -> None:
    search([], project, starred, most, as_json)


@app.command(help=tr("Search prompts, answers, notes and model names."))
def search(
    words: Annotated[list[str], argument("WORD", tr("Each must occur in the run."))],
    project: OfProject = None,
    starred: Starred = False,
    most: Most = _LISTED,
    as_json: AsJson = False,
) -> None:
    from workbench.history.records import Search

    wanted = " ".join(f'"{word}"' if " " in word and '"' not in word else word for word in words)
    with opened() as history:
        runs = history.summaries(history.find(Search(wanted, _owner(project), starred), most or None))
    if as_json:
        print_json([_as_json(run) for run in runs])
    elif runs:
        write("".join(f"{_line(run)}\n" for run in runs))
    else:
        say(tr("No run matches.") if words or project or starred else tr("No runs yet. “workbench run” makes one."))


@app.command(help=tr("Print a run's request and answer."))
def show(run: Run, as_json: AsJson = False) -> None:
    from workbench.calls.replay import replayed
    from workbench.core.money import money
    from workbench.project.encode import encode

    with opened() as history:
        stored = stored_run(history, run)
    summary = stored.summary
    if as_json:
        calls = [
            {
                "request": {"url": call.asked.url, "body": call.asked.body},
                "answer": replayed(call).as_json(),
                "project": encode(call.asked.version.project),
                "given": call.asked.version.given,
            }
            for call in stored.calls
        ]
        print_json({**_as_json(summary), "calls": calls})
        return
    parts = [_line(summary), tr("Cost: {cost}", cost=money(summary.dollars))]
    parts += [tr("Note: {note}", note=summary.note)] if summary.note else []
    for call in stored.calls:
        answer = replayed(call)
        parts += ["", tr("[request]"), call.asked.url, format_json(call.asked.body), "", tr("[answer]"), answer.text]
        parts += [*([answer.error.message] if answer.error else []), *answer.notes]
    write("\n".join(parts) + "\n")


@app.command(help=tr("Star a run, which keeps it when the history is full."))
def star(
    run: Run,
    remove: Annotated[bool, flag("--remove", tr("Take the star away."))] = False,
    as_json: AsJson = False,
) -> None:
    with opened() as history:
        run_id = history.resolve(run).id
        history.set_starred(run_id, not remove).result()
        _print_run(history.resolve(run_id), as_json)


@app.command(help=tr("Set a run's note."))
def annotate(
    run: Run, note: Annotated[str, argument("NOTE", tr('The note; "" removes it.'))], as_json: AsJson = False
) -> None:
    with opened() as history:
        run_id = history.resolve(run).id
        history.set_note(run_id, note).result()
        _print_run(history.resolve(run_id), as_json)


@app.command(help=tr("Erase runs for good."))
def delete(runs: Annotated[list[str], argument("RUN", tr("The runs to erase."))], as_json: AsJson = False) -> None:
    with opened() as history:
        found = {run.number: run.id for run in map(history.resolve, runs)}
        history.delete(found).result()
    if as_json:
        print_json({"deleted": list(found.values())})
    else:
        say(trn("Deleted {n} run.", "Deleted {n} runs.", len(found)))


@app.command(help=tr("Compare the prompts of two runs, layer by layer."))
def diff(
    old: Annotated[str, argument("OLD", tr("The earlier run."))],
    new: Annotated[str, argument("NEW", tr("The later run."))],
    as_json: AsJson = False,
) -> None:
    from workbench.history.comparison import compare

    with opened() as history:
        versions = [stored_run(history, name).calls[-1].asked.version for name in (old, new)]
    with in_english() if as_json else nullcontext():  # a script knows a section by its title
        changed = [section for section in compare(*versions) if section.is_changed]
    if as_json:
        print_json([{"title": each.title, "layer": each.layer, "changes": each.changes} for each in changed])
        return
    marks = {"same": "{}", "deleted": "[-{}-]", "inserted": "{{+{}+}}"}
    for section in changed:
        write(f"[{section.title}]\n{''.join(marks[change].format(text) for change, text in section.changes)}\n")
    if not changed:
        say(tr("There is no difference."))


@app.command(help=tr("Write a run's prompt into a project file, in place of the one that is there."))
def restore(
    run: Run,
    project: ProjectFile,
    force: Annotated[bool, flag("--force", tr("Also if the run was another project's."))] = False,
    as_json: AsJson = False,
) -> None:
    from workbench.history.restore import is_of_project, restored
    from workbench.project.files import load_project, save_project

    with opened() as history:
        stored = stored_run(history, run)
    loaded = load_project(project)
    if not (force or is_of_project(stored, loaded.project, project)):
        raise InputError(
            tr("That run is of another project, so {name} was left as it is. --force overrides this.", name=project)
        )
    save_project(restored(loaded.project, stored.calls[-1].asked.version), project, replacing=loaded.version)
    _print_run(stored.summary, as_json)


@app.command(help=tr("Add up calls, tokens and cost."))
def usage(project: OfProject = None, as_json: AsJson = False) -> None:
    from workbench.history.wording import describe_totals

    with opened() as history:
        totals = history.totals(owner.id, owner.path) if (owner := _owner(project)) else history.grand_totals()
    if as_json:
        print_json(
            {
                "calls": totals.calls,
                "input_tokens": totals.input_tokens,
                "output_tokens": totals.output_tokens,
                "cost": totals.dollars,
                "unpriced_calls": totals.unpriced_calls,
            }
        )
    else:
        write(f"{describe_totals(totals)}\n")


@app.command(help=tr("Show the history's size, or set its cap."))
def size(
    cap: Annotated[int | None, option("--cap", "MB", tr("Drop old runs beyond this size."), min=1, max=10**7)] = None,
    as_json: AsJson = False,
) -> None:
    with opened() as history:
        if cap:
            history.set_limit(cap * _MEGABYTE).result()
        used, most = history.size()
    if as_json:
        print_json({"path": str(history.path), "bytes": used, "cap_bytes": most})
    else:
        said = tr(
            "{path}: {used:,.1f} of {most:,} MB", path=history.path, used=used / _MEGABYTE, most=most // _MEGABYTE
        )
        write(f"{said}\n")


def _owner(path: Path | None) -> "Owner | None":
    from workbench.history.records import Owner
    from workbench.project.files import load_project

    return Owner(load_project(path).project.id, path) if path else None


def _print_run(run: "Summary", as_json: bool) -> None:
    if as_json:
        print_json(_as_json(run))
    else:
        write(f"{_line(run)}\n")


def _as_json(run: "Summary") -> dict[str, Any]:
    from workbench.history.wording import when
    from workbench.project.schema import MAIN_VARIANT

    return {
        "id": run.id,
        "started": when(run).isoformat(timespec="seconds"),
        "project_name": run.project_name,
        "project_path": run.project_path,
        "starred": run.starred,
        "note": run.note,
        "model": run.model,
        "variant": run.variant or MAIN_VARIANT,
        "version": run.version,
        "finish": run.finish,
        "excerpt": run.excerpt,
        "input_tokens": run.input_tokens,
        "output_tokens": run.output_tokens,
        "cost": run.dollars,
    }


def _line(run: "Summary") -> str:
    from workbench.history.wording import outcome, when

    remarks = [f"[{cut_to(' '.join(remark.split()), 40)}]" for remark in (outcome(run), run.note) if remark]
    parts = [f"{when(run):%Y-%m-%d %H:%M}", run.project_name, run.model, run.variant, *remarks, cut_to(run.excerpt, 60)]
    return f"{run.id} {'★' if run.starred else ' '} {'  '.join(filter(None, parts))}"
