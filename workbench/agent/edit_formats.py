"""Instructions that a user can add to a prompt, one for each way in which an answer can change the desk."""

EDIT_INSTRUCTIONS = {
    "block": (
        "To change a file, write its name on a line, and then its whole new text in one code block. "
        "Use a code block for nothing else."
    ),
    "replace": (
        "To change a file, write its name on a line, and then one or more edits like this:\n\n"
        "<<<<<<< SEARCH\nthe exact lines that are there now, which must occur only once\n=======\n"
        "the lines that take their place\n>>>>>>> REPLACE"
    ),
    "diff": "To change files, write a unified diff in a code block, with three lines of context around each change.",
}
