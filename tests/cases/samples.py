"""One table, written in each format."""

import csv
import io
import zipfile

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


_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FRAME = {
    "_rels/.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Id="r" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}">'
    '<sheets><sheet name="A" sheetId="1" r:id="r"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": "<Relationships>"
    f'<Relationship Id="r" Type="{_RELATIONS}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
    "xl/styles.xml": f'<styleSheet {_MAIN}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="46"/></cellXfs>'
    "</styleSheet>",
}
HEADER_ROW = '<row r="1"><c r="A1" t="inlineStr"><is><t>input</t></is></c></row>'


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def raw_workbook(rows, texts="", *, before="", claim="", method=zipfile.ZIP_DEFLATED):
    """One sheet from its XML, as no library would write it. Style 1 is a date, and 2 a duration."""
    sheet = f"<worksheet {_MAIN}>{before}<sheetData>{rows}</sheetData></worksheet>"
    parts = {"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": f"<sst {_MAIN} {claim}>{texts}</sst>"}
    return zipped(_FRAME | parts, method)
