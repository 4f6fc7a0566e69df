"""A bare main window, as large as ours."""

from PySide6.QtWidgets import QApplication, QMainWindow

if __name__ == "__main__":
    application = QApplication([])
    window = QMainWindow()
    window.resize(1440, 900)
    window.show()
    application.exec()
