from hypothesis import given
from hypothesis import strategies as st

from workbench.core.diff import diff
from workbench.core.secrets import MASK, StreamMask
from workbench.core.stops import StopScanner
from workbench.core.tokens import estimate_tokens


@given(st.lists(st.text("ab\n", max_size=4)), st.lists(st.text("ab\n", min_size=1, max_size=4), max_size=3))
def test_stop_texts_are_found_however_the_text_is_split(pieces, stops):
    whole, scanner = "".join(pieces), StopScanner(stops)
    ends = [(whole.index(stop) + len(stop), whole.index(stop)) for stop in stops if stop in whole]
    assert "".join(map(scanner.feed, pieces)) + scanner.flush() == (whole[: min(ends)[1]] if ends else whole)


@given(st.integers(0, 30), st.integers(0, 30))
def test_a_secret_is_masked_however_it_is_split(first, second):
    text, mask = "so sk-12345678 says sk-1", StreamMask(["sk-12345678"])
    low, high = sorted((first, second))
    assert "".join(map(mask.feed, (text[:low], text[low:high], text[high:]))) + mask.flush() == f"so {MASK} says sk-1"


@given(st.text("ab 字\n."), st.text("ab 字\n."))
def test_a_diff_holds_both_texts(old, new):
    changes = list(diff(old, new))
    assert "".join(text for change, text in changes if change != "inserted") == old
    assert "".join(text for change, text in changes if change != "deleted") == new


def test_a_diff_is_by_word_and_by_chinese_character():
    assert [each for each in diff("a red one 苹果", "a green one 水果") if each[0] != "same"] == [
        ("deleted", "red"),
        ("inserted", "green"),
        ("deleted", "苹"),
        ("inserted", "水"),
    ]


def test_a_small_change_in_a_long_line_is_found():
    long = "word " * 20_000
    changes = [("same", long), ("deleted", "red"), ("inserted", "green"), ("same", " " + long)]
    assert list(diff(f"{long}red {long}", f"{long}green {long}")) == changes


def test_long_texts_are_estimated_like_short_ones():
    sentence = "The quick brown fox, 42 times. 你好。\n"
    assert abs(estimate_tokens(sentence * 50_000) / (estimate_tokens(sentence * 100) * 500) - 1) < 0.02
