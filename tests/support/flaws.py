"""What can be wrong with a window, a dialog or a menu. Each function gives the flaws of one kind, in words."""

import html
import re
from collections import Counter
from itertools import combinations

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAction, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QTabBar,
    QTextEdit,
    QWidget,
)

from tests.support.sight import colours_in, contrast
from workbench.ui.widgets.controls import lineage
from workbench.ui.widgets.overflow import Overflow, room_on_screen
from workbench.ui.widgets.segments import Segments

_CONTROLS = QAbstractButton | QComboBox | QLineEdit | QPlainTextEdit | QTextEdit | QAbstractItemView | QTabBar
# Paths, file names, identifiers, numbers with letters, keys and options.
_CODE = re.compile(r"[!-~]*[/\\_{}$][!-~]*|[\w-]*\.[a-z][\w.]*|\w*\d\w*|(Ctrl|Alt|Shift)\+[!-~]*|\w*-[a-z-]+", re.ASCII)
_DOCUMENTS = QPlainTextEdit | QTextEdit


def _shown(surface, kind=QWidget):
    found = (each for each in surface.findChildren(QWidget) if isinstance(each, kind))
    return [each for each in found if each.isVisible() and each.window() is surface]


def _name(widget):
    text = widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""
    holders = (each.accessibleName() for each in lineage(widget))
    return f"{type(widget).__name__} “{(text or next(filter(None, holders), ''))[:40]}”"


def _holder(widget, kind):
    return next((each for each in lineage(widget) if isinstance(each, kind)), None)


def clipped(surface, texts, *, may_scroll=False):
    is_menu = isinstance(surface, QMenu)  # which has no frame
    room = surface.screen().availableSize() if is_menu else room_on_screen(surface)
    size = surface.sizeHint() if is_menu else surface.size()
    if size.boundedTo(room) != size and not (is_menu and may_scroll):
        yield f"it is larger than the screen: {size.toTuple()}"
    for area in _shown(surface, Overflow) if not may_scroll else ():
        if area.widget().size() != area.size() and not _floats(area.parentWidget()):
            yield f"it has to scroll, as it needs {area.widget().minimumSizeHint().toTuple()}"
    for widget in _shown(surface, QLabel | _CONTROLS):
        if cause := _cut(widget):
            yield f"{_name(widget)} {cause}"
    for parent in (surface, *_shown(surface)):
        parts = parent.findChildren(QWidget, options=Qt.FindDirectChildrenOnly) if parent.layout() else ()
        laid_out = [each for each in parts if each.isVisible() and not each.isWindow() and not _floats(each)]
        for one, other in combinations(laid_out, 2):
            if one.geometry().intersects(other.geometry()):
                yield f"{_name(one)} overlaps {_name(other)}"
    for text in texts:
        is_in_view = text.widget.visibleRegion().boundingRect() == text.widget.rect()
        if (
            isinstance(text.widget, QComboBox | QMenu)
            and is_in_view
            and text.seen.width() < text.area.width() - text.points
        ):
            yield f"{_name(text.widget)} cuts off “{text.words}”"
        elif text.words.endswith("…") and _holder(text.widget, QHeaderView):
            yield f"a header of {_name(text.widget)} is shortened to “{text.words}”"
        elif isinstance(text.widget, QPushButton) and text.words.strip(" ▾") == "…":
            yield f"{_name(text.widget)} is shortened to nothing"


def overprinted(texts):
    """In charts, which are the widgets that describe themselves."""
    charted = [text for text in texts if text.widget.accessibleDescription()]
    for one, other in combinations(charted, 2):
        shared = one.area & other.area
        if one.widget is other.widget and shared.width() > 2 and shared.height() > one.area.height() / 2:
            yield f"“{one.words}” is drawn over “{other.words}”"


def _floats(widget):
    return widget.property("role") == "panel" or widget.testAttribute(Qt.WA_TransparentForMouseEvents)


def _cut(widget):
    least, is_wrapped = widget.minimumSizeHint(), isinstance(widget, QLabel) and widget.wordWrap()
    if is_wrapped and widget.text() and widget.heightForWidth(widget.width()) > widget.height() + 1:
        return "has lines that are cut off"
    is_squeezed = widget.height() < least.height() - 1 or widget.width() < least.width() - 1
    if is_squeezed and not is_wrapped and isinstance(widget, QLabel | QAbstractButton | QComboBox | QLineEdit):
        return f"has {widget.size().toTuple()} of the {least.toTuple()} that it needs"
    hint = widget.placeholderText() if isinstance(widget, QLineEdit) and not widget.text() else ""
    if hint and widget.fontMetrics().horizontalAdvance(hint) > widget.width() - 16:
        return "cuts off its placeholder"
    for holder in list(lineage(widget))[1:]:
        area = QRect(widget.mapTo(holder, QPoint()), widget.size())
        scroller = holder.parentWidget() if isinstance(holder.parentWidget(), QAbstractScrollArea) else None
        scrolls_across = scroller and scroller.horizontalScrollBar().isVisible()
        if not scrolls_across and (area.left() < -1 or area.right() > holder.width()):
            return f"sticks out at the side of {_name(holder)}"
        if scroller and scroller.verticalScrollBar().isVisible():
            return None
        if area.top() < -1 or area.bottom() > holder.height():
            return f"sticks out below {_name(holder)}"
        if scroller:
            return None
    return None


def faint(surface, texts):
    picture = surface.grab().toImage()
    floating = [each for each in _shown(surface) if each.property("role") == "panel"]
    covers = [QRect(each.mapTo(surface, QPoint()), each.size()) for each in floating]
    for text in texts:
        item = text.widget.actionAt(text.area.center()) if isinstance(text.widget, QMenu) else None
        is_usable = text.widget.isEnabled() and (item is None or item.isEnabled())
        if is_usable and min(text.seen.size().toTuple()) > 6 and not any(each.intersects(text.seen) for each in covers):
            paper = next((each for each in colours_in(picture, text.seen) if each.rgb() != text.ink.rgb()), text.ink)
            if (ratio := contrast(text.ink, paper)) < 4.5:
                yield f"{_name(text.widget)} has {text.ink.name()} on {paper.name()}: {ratio:.1f} to 1"


def english(surface, texts, names, *, in_documents):
    """`names` are the words that Chinese takes as they are; one in capitals stands for any spelling.

    Documents hold code too, so only a phrase counts there.
    """
    whole = [(re.sub(r"[A-Za-z]*…[A-Za-z]*", " ", text.words), text.widget) for text in texts]  # no halves of words
    said = [(words, _holder(widget, _DOCUMENTS)) for words, widget in whole]
    for widget in (surface, *_shown(surface)):
        own = ("text", "toolTip", "placeholderText", "accessibleName", "accessibleDescription", "windowTitle")
        said += [(html.unescape(re.sub("<.*?>", "", str(widget.property(each) or ""))), None) for each in own]
        if isinstance(widget, QComboBox):
            said += [(widget.itemText(at), None) for at in range(widget.count())]
    for words, document in said:
        prose = _CODE.sub(" ", words)
        if document:
            found = re.findall(r"[A-Za-z]{2,}(?: [a-z]{2,}){2,}", prose) if in_documents else []
        else:
            found = [word for word in re.findall(r"[A-Za-z]{2,}", prose) if not {word, word.upper()} & names]
        if found:
            yield f"{', '.join(dict.fromkeys(found))} in “{words[:60]}”"


def out_of_reach(surface):
    """It presses Tab until the focus comes round."""
    if isinstance(surface, QMenu):
        return
    before, reached = surface.focusWidget(), []
    bars = {each.verticalScrollBar(): each.verticalScrollBar().value() for each in _shown(surface, QScrollArea)}
    panels = [each for each in _shown(surface) if each.property("role") == "panel"]
    wanted = [each for each in _shown(panels[0] if panels else surface, _CONTROLS) if _needs_tab(each)]
    for key in (Qt.Key_Tab, Qt.Key_Backtab):  # some controls show only while the one after them has the focus
        lap = []
        while not (lap and key == Qt.Key_Backtab and {*wanted} <= {*reached}):
            QTest.keyClick(surface.focusWidget() or surface, key)
            focused = surface.focusWidget()
            if focused in lap or (panels and not panels[0].isAncestorOf(focused)):
                break
            lap.append(focused)
            if focused not in reached:
                reached.append(focused)
                yield from _focus_flaws(focused) if len(wanted) > 1 else ()
        is_round = lap and (len(wanted) < 2 or len(lap) > 1) and (focused is lap[0] or not lap[0].isVisible())
        if key == Qt.Key_Tab and not (panels or is_round):
            yield f"Tab is trapped at {_name(focused)}"
        for panel in panels:
            panel.show()
        if before:
            before.setFocus()
    yield from (f"Tab misses {_name(each)}" for each in wanted if each.isVisible() and each not in reached)
    for bar, value in bars.items():
        bar.setValue(value)


def _focus_flaws(widget):
    if not (widget.accessibleName() or re.search(r"\w", str(widget.property("text") or ""))):
        yield f"{_name(widget)} has no name"
    if not _shows_focus(widget):
        yield f"{_name(widget)} does not show the focus"


def _needs_tab(widget):
    """The others have their keys: arrows among segments and in a list below its field, Ctrl+W for a tab's ✕."""
    parent = widget.parentWidget()
    is_part = isinstance(widget, QHeaderView) or isinstance(parent, QLineEdit | QTabBar | QMenuBar)
    is_alternative = isinstance(parent, Segments) and not widget.isChecked()
    return widget.isEnabled() and not (is_part or is_alternative or widget.property("other_keys"))


def _shows_focus(widget):
    if isinstance(widget, QLineEdit | QPlainTextEdit) and not widget.isReadOnly():
        return True  # by its caret
    picture = widget.grab(QRect(0, widget.height() // 2, 4, 1)).toImage()
    edge = colours_in(picture, QRect(1, 0, 1, 1))[0]
    return edge == QApplication.palette().link().color()


def ambiguous_keys(surface):
    actions = [each for each in surface.findChildren(QAction) if each.parent().window() is surface]
    keys = [each.toString() for action in actions for each in action.shortcuts()]
    keys += [each.key().toString() for each in surface.findChildren(QShortcut) if each.parent() is surface]
    yield from (f"{key} has {count} meanings" for key, count in Counter(filter(None, keys)).items() if count > 1)
