"""A class's download, marks CSV and feedback in the working directory."""

import csv
import io
from pathlib import Path

from riskbattle.cli import run_cli
from tests.submissions import CORRECT_FILES, IMPORT, create_zip, edit_files, write_zip

WORK, NO_TIES = create_zip(CORRECT_FILES), create_zip(edit_files(" + ties", ""))
CRASHING = create_zip(edit_files(IMPORT, "# <script>alert(1)</script>\n"))
ANA, CY, BO = "leeana_101_9001_work.zip", "ngcy_LATE_103_9003_work.zip", "wubo_102_9002_work.zip"
CANVAS = {ANA: WORK, CY: CRASHING, BO: NO_TIES}


def grade(*options, download=None, csv_name="marks.csv"):
    if download is not None:
        write_zip(Path("download.zip"), download)
    run_cli(["grade", "download.zip", "--csv", csv_name, *options])
    return read_rows(csv_name)


def read_rows(path="marks.csv"):
    text = Path(path).read_text(encoding="utf-8-sig")
    delimiter = ";" if text.startswith("submission;") else ","
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def write_rows(rows, path="marks.csv", delimiter=",", encoding="utf-8-sig"):
    with open(path, "w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def list_totals(rows):
    return [(row["total"], row["final_total"]) for row in rows]


def read_feedback(name):
    return Path("marks-feedback", name).read_text(encoding="utf-8")
