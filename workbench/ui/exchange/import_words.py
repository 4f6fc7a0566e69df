"""What the window says about an import."""

import logging
import traceback
from collections.abc import Callable

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.reading import Imported

logger = logging.getLogger(__name__)


def format_title(imported: Imported) -> str:
    return {
        "prompty": tr("a Prompty file"),
        "dotprompt": tr("a Dotprompt file"),
        "langchain": tr("a LangChain prompt"),
        "promptfoo": tr("a promptfoo configuration"),
        "langfuse": tr("a Langfuse prompt"),
        "github": tr("a GitHub prompt"),
        "llm": tr("an llm template"),
        "modelfile": tr("an Ollama Modelfile"),
        "deskllm": tr("a DeskLLM prompt"),
        "batch": tr("a batch of requests"),
        "messages": tr("a message list"),
        "request": tr("a request body"),
        "curl": tr("a curl command"),
        "text": tr("plain text"),
    }.get(imported.format, imported.format)


def discreetly(read: Callable[[], Imported]) -> Imported:
    """Raises only `InputError`. The message of any other fault may quote a key, so the log gets just its place."""
    try:
        return read()
    except InputError:
        raise
    except Exception as error:
        kind = type(error).__name__
        logger.error("%s during an import\n%s", kind, "".join(traceback.format_tb(error.__traceback__)))
    raise InputError(tr("The workbench hit a fault of its own ({kind}). Its log has the details.", kind=kind))
