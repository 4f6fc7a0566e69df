"""The text of a result. It goes to the model, so it is not translated."""

from workbench.core.tools import ToolResult

LONGEST_RESULT = 20_000  # characters


def failure(text: str) -> ToolResult:
    return ToolResult(text, is_error=True)


def raised(error: Exception) -> ToolResult:
    return failure(f"The tool failed: {type(error).__name__}: {error}".removesuffix(": "))


def cut(text: str) -> str:
    """Keeps both ends, since output often closes with what matters."""
    if len(text) <= LONGEST_RESULT:
        return text
    half = LONGEST_RESULT // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"
