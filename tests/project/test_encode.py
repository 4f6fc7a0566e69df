from workbench.core.answer import Answer
from workbench.core.jsontext import format_json
from workbench.project.encode import encode


def test_a_whole_cost_is_written_as_it_is_read_back():
    answer = Answer(id="1", model="test/tiny", finish="stop").model_copy(update={"cost": 0})
    written = format_json(encode(answer))
    assert '"cost": 0.0' in written and format_json(encode(Answer.model_validate_json(written))) == written
