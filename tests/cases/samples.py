"""One table, written in each format."""

import csv
import io

import openpyxl

ROWS = [["input", "price"], ['tea; "green", loose', "3,50"], ["two\nlines", "007"], ["Größe", "no"]]
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def values(cases):
    return [dict(case.values) for case in cases.cases]


def delimited(rows=ROWS, separator=",", end="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options, lineterminator="\n").writerows(rows)
    return text.getvalue().replace("\n", end)


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()
