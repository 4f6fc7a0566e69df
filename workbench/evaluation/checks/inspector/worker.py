"""Does one job at a time. A job raises `CheckError` for a bad setting, and `UnfitError` for an unusable answer."""

from collections.abc import Callable
from typing import Any

from workbench.core.child import limit_memory
from workbench.core.i18n import tr
from workbench.evaluation.checks.findings import UnfitError, clipped
from workbench.evaluation.checks.inspector import paths, queries, schemas, syntax, texts
from workbench.evaluation.checks.inspector.memory import too_much_memory
from workbench.evaluation.checks.marks import CheckError
from workbench.rendering.outcome import MEMORY_LIMIT_BYTES
from workbench.scripts.pool import serve

# Each loads its library on first use, as most projects need only one.
_JOBS: dict[str, Callable[..., Any]] = {
    "pattern": texts.try_pattern,
    "search": texts.search,
    "distance": texts.distance,
    "schema": schemas.try_schema,
    "json-schema": schemas.matches_schema,
    "path": paths.try_path,
    "json-path": paths.value_at_path,
    "is-python": syntax.is_python,
    "is-xml": syntax.is_xml,
    "is-turtle": syntax.is_turtle,
    "sql": queries.same_rows,
}


def _do(job: list[Any]) -> dict[str, Any]:
    name, *arguments = job
    try:
        return {"value": _JOBS[name](*arguments)}
    except UnfitError as error:
        return {"unfit": str(error)}
    except CheckError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": too_much_memory()}
    except RecursionError:
        return {"error": tr("it is nested too deeply, or refers to itself without end")}
    except Exception as error:  # the libraries raise all sorts for odd input
        return {"error": clipped(f"{type(error).__name__}: {error}", 200)}


def main() -> None:
    limit_memory(MEMORY_LIMIT_BYTES)
    serve(_do)


if __name__ == "__main__":
    main()
