"""What a user sees of a surface: each run of text as it is really painted, with its place and its colours."""

from collections import Counter
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPaintEngine, QRegion
from PySide6.QtWidgets import QWidget


class Text(NamedTuple):
    words: str
    widget: QWidget
    area: QRect  # in the surface
    seen: QRect  # what clipping leaves of it
    ink: QColor
    points: float


class _Engine(QPaintEngine):
    def __init__(self, surface):
        super().__init__(QPaintEngine.AllFeatures)
        self._surface, self.texts = surface, []

    def drawTextItem(self, at, item):
        painter = self.painter()
        place, ink = painter.deviceTransform(), painter.pen().color()
        box = QRectF(at.x(), at.y() - item.ascent(), item.width(), item.ascent() + item.descent())
        area = place.mapRect(box).toRect()
        clip = self.systemClip().boundingRect()
        seen = area & clip & (place.mapRect(painter.clipBoundingRect()).toRect() if painter.hasClipping() else area)
        ink.setAlphaF(ink.alphaF() * painter.opacity())
        if item.text().strip() and not seen.isEmpty():
            widget = self._surface.childAt(seen.center()) or self._surface
            self.texts.append(Text(item.text(), widget, area, seen, ink, item.font().pointSizeF()))

    def type(self):
        return QPaintEngine.User

    def begin(self, *_):
        return True

    def _ignore(self, *_):
        pass

    end = begin
    updateState = drawPixmap = drawImage = drawPath = drawPolygon = drawEllipse = _ignore  # noqa: N815


class _Device(QPaintDevice):
    def __init__(self, surface):
        super().__init__()
        self.engine, self._like = _Engine(surface), QImage(surface.size(), QImage.Format_RGB32)

    def paintEngine(self):
        return self.engine

    def metric(self, metric):
        return self._like.metric(metric)


def painted_texts(surface):
    device = _Device(surface)
    surface.render(device, QPoint(), QRegion())
    return device.engine.texts


def colours_in(picture, area):
    """The most common first."""
    ratio = picture.devicePixelRatio()
    part = picture.copy(QRect(area.topLeft() * ratio, area.size() * ratio)).convertToFormat(QImage.Format_RGB32)
    return [QColor(rgb) for rgb, _ in Counter(part.constBits().cast("I")).most_common()]


def contrast(ink, paper):
    """The ratio of WCAG 2, with the ink's transparency."""

    def luminance(channels):
        linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
        return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    (*over, alpha), under = QColor(ink).getRgbF(), QColor(paper).getRgbF()[:3]
    blended = [alpha * a + (1 - alpha) * b for a, b in zip(over, under, strict=True)]
    darker, lighter = sorted((luminance(blended), luminance(under)))
    return (lighter + 0.05) / (darker + 0.05)
