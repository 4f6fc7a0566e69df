"""The seven panes and the editors of their blocks."""
