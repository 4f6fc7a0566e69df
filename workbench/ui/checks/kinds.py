"""The types of check in the window's words."""

from typing import NamedTuple

from workbench.core.i18n import tr
from workbench.core.phrases import sentences


class Words(NamedTuple):
    title: str
    explanation: str
    value: str = ""  # what its value is called


def kind_groups() -> dict[str, dict[str, Words]]:
    text, texts = tr("Text"), tr("Texts")
    listed = tr("Write one on each line, or a variable that holds a list.")
    return {
        tr("Text"): {
            "equals": Words(tr("Equals"), tr("The answer is this text, apart from whitespace at its ends."), text),
            "contains": Words(tr("Contains"), tr("The text occurs somewhere in the answer."), text),
            "contains-any": Words(
                tr("Contains any"), sentences(tr("At least one of the texts occurs."), listed), texts
            ),
            "contains-all": Words(tr("Contains all"), sentences(tr("All of the texts occur."), listed), texts),
            "starts-with": Words(tr("Starts with"), tr("The answer begins with this text."), text),
            "regex": Words(tr("Regular expression"), tr("The pattern matches somewhere in the answer."), tr("Pattern")),
            "one-of": Words(tr("One of"), sentences(tr("The answer is one of the texts."), listed), texts),
        },
        tr("Measure"): {
            "number": Words(tr("Number"), tr("The answer is this number, within the tolerance."), tr("Number")),
            "length": Words(tr("Length"), tr("The answer is no shorter and no longer than this.")),
            "edit-distance": Words(
                tr("Edit distance"), tr("At most so many edits turn the answer into the text."), text
            ),
            "similar": Words(
                tr("Similar meaning"),
                tr(
                    "The cosine of the embeddings is at least the threshold. It needs a small model for English, "
                    "which is downloaded on first use."
                ),
                text,
            ),
            "cost": Words(tr("Cost"), tr("The call costs at most so many US dollars.")),
            "latency": Words(tr("Latency"), tr("The whole answer arrives within so many seconds.")),
        },
        tr("Structure"): {
            "is-json": Words(tr("Valid JSON"), tr("The answer is valid JSON.")),
            "json-schema": Words(tr("JSON Schema"), tr("The answer is JSON that fits the schema."), tr("Schema")),
            "json-path": Words(
                tr("Value at a JSON path"), tr("The path leads to this value; without one, to any."), tr("Value")
            ),
            "is-python": Words(tr("Valid Python"), tr("The answer parses as Python. It is not run.")),
            "is-xml": Words(tr("Valid XML"), tr("The answer is well-formed XML.")),
            "is-turtle": Words(tr("Valid RDF Turtle"), tr("The answer parses as Turtle.")),
            "sql": Words(
                tr("Same rows as a SQL query"),
                tr("The answer and the reference give the same rows on a throw-away SQLite database."),
                tr("Reference query"),
            ),
            "tool-called": Words(tr("Tool called"), tr("The model calls this tool with these arguments."), tr("Tool")),
        },
        tr("Judgement"): {
            "rubric": Words(tr("Judge by a rubric"), tr("A model decides whether the answer meets it."), tr("Rubric")),
            "pairwise": Words(
                tr("Judge two answers"),
                tr(
                    "A model compares the answer with the reference, in both orders. Without a reference, it "
                    "compares each column with its baseline."
                ),
                tr("Criterion"),
            ),
            "python": Words(
                tr("Python function"),
                tr(
                    "FILE:FUNCTION gets the answer and the case's values, and returns a bool or (bool, reason). You "
                    "are asked before it runs."
                ),
                tr("Function"),
            ),
        },
    }


def kind_words() -> dict[str, Words]:
    return {name: words for group in kind_groups().values() for name, words in group.items()}
