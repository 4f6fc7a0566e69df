"""What the window says about an import."""

import logging
import re
import traceback
from collections.abc import Callable

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.reading import Imported
from workbench.project.blocks import TextBlock
from workbench.project.schema import Project

logger = logging.getLogger(__name__)

_LONGEST_TITLE = 28
_TAG = re.compile(r"\{[{%#].*?[}%#]\}")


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


def working_title(project: Project) -> str:
    """Its first words. The purpose goes first, as many prompts open with the same system text."""
    blocks = (*project.layers.get("purpose", ()), *project.layers.get("system", ()))
    for text in (block.text for block in blocks if isinstance(block, TextBlock)):
        if words := re.findall(r"\w[\w'’-]*", _TAG.sub(" ", text[:500])):
            title = " ".join(words)
            return title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
    return ""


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
