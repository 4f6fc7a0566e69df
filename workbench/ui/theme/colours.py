"""Every colour of the window."""

from dataclasses import dataclass

from workbench.core.layers import LAYERS, Layer


@dataclass(frozen=True, slots=True)
class Colours:
    window: str
    card: str
    raised: str
    well: str
    border: str  # between things
    outline: str  # of controls
    text: str
    muted: str
    faint: str  # disabled things only
    accent: str
    accent_hover: str
    accent_text: str
    selection: str
    danger: str
    danger_wash: str
    warning: str
    warning_wash: str
    good: str
    good_wash: str
    value_wash: str
    match_wash: str
    keyword: str
    string: str
    number: str
    name: str
    layers: tuple[str, ...]
    layer_inks: tuple[str, ...]  # for text, which needs more contrast

    def layer(self, layer: Layer) -> str:
        return self.layers[LAYERS.index(layer)]


LIGHT = Colours(
    window="#f3f4f7",
    card="#ffffff",
    raised="#ffffff",
    well="#eceef3",
    border="#e2e4eb",
    outline="#828a9e",
    text="#1b2030",
    muted="#565f73",
    faint="#969db0",
    accent="#2f5bea",
    accent_hover="#244cd0",
    accent_text="#2852dc",
    selection="#d5e0ff",
    danger="#ad2318",
    danger_wash="#fde5e2",
    warning="#7d5600",
    warning_wash="#fdf0d2",
    good="#17693a",
    good_wash="#def4e5",
    value_wash="#fff0c2",
    match_wash="#b9ecf5",
    keyword="#7c35e0",
    string="#17693a",
    number="#a34a00",
    name="#1f5fbf",
    layers=("#5b6cff", "#0e9a95", "#82921a", "#c97a00", "#a45bd6", "#358dd3", "#e0508f"),
    layer_inks=("#4757e8", "#087874", "#65720f", "#9c5d00", "#8d44c0", "#226fad", "#c02c6e"),
)

DARK = Colours(
    window="#12141a",
    card="#1b1e27",
    raised="#383d4d",
    well="#282c38",
    border="#2b2f3c",
    outline="#6b738a",
    text="#e4e7ef",
    muted="#a0a8bb",
    faint="#687086",
    accent="#3f68f2",
    accent_hover="#3159de",
    accent_text="#8ba6ff",
    selection="#29386e",
    danger="#ff9d94",
    danger_wash="#43221f",
    warning="#f0c568",
    warning_wash="#3b3018",
    good="#7fd9a1",
    good_wash="#1b3827",
    value_wash="#433818",
    match_wash="#10414b",
    keyword="#c4a1ff",
    string="#8fd9a8",
    number="#f5b27a",
    name="#8dbcff",
    layers=("#8290ff", "#2cc2bb", "#aebf3a", "#f0a32b", "#bf85e8", "#5fb0ee", "#f074a9"),
    layer_inks=("#8290ff", "#2cc2bb", "#aebf3a", "#f0a32b", "#bf85e8", "#5fb0ee", "#f074a9"),
)
