from workbench.ui.wording import without_options


def test_options_are_taken_out_of_any_sentence():
    message = 'Map it (--map "a (b)=c"). Or give it a value (--var).\nRow 2 (the last) has names.'
    assert without_options(message) == "Map it. Or give it a value.\nRow 2 (the last) has names."
