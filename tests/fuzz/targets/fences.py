"""Fenced blocks: in order, apart, and made only of the answer's own lines."""

from workbench.agent.fences import find_blocks

SEEDS = [
    b"Here:\n```python\nprint(1)\n```\nDone.",
    b"````md\nUse:\n\n```\nls\n```\n````\n~~~\nopen",
    b"1. ```js\n   let a\n   ```\nTitle\n~~~~~\nSee: ```sql\nSELECT 1```",
]


def check(data):
    lines = data.decode(errors="replace").split("\n")
    done = 0
    for block in find_blocks(lines):
        assert done <= block.start < block.end <= len(lines)
        assert block.opening.fence in lines[block.start]
        assert block.opening.fence in lines[block.end - 1] if block.is_closed else block.end == len(lines)
        assert len(block.lines) < block.end - block.start
        assert all(kept in line for kept, line in zip(block.lines, lines[block.start + 1 :], strict=False))
        done = block.end

    # Whatever a text holds, a longer fence around it gives it back.
    fence = "`" * (data.count(b"`") + 3)
    (block,) = find_blocks([fence + "text", *lines, fence])
    assert block.lines == lines
