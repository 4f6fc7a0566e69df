"""The History view: runs beside their answers and versions."""
