import pytest

from workbench.core.answer import Answer
from workbench.tuning.drafting import text_in

WITH_CODE = 'Reply like this:\n```json\n{"a": 1}\n```\nNothing else.'


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("Here it is:\n```text\nBe brief.\n```\nEnjoy.", "Be brief."),
        ("```xml\n<rules/>\n```", "<rules/>"),
        (f"```\n{WITH_CODE}\n```", WITH_CODE),
        (WITH_CODE, WITH_CODE),
    ],
)
def test_the_new_text_is_taken_whole_with_or_without_its_fence(said, text):
    assert text_in(Answer(id="", model="m", text=said, finish="stop")) == text
