"""A class's download, marks CSV and feedback, in the working directory."""

import csv
import io
from pathlib import Path

from bs4 import BeautifulSoup

from riskbattle.cli import run_cli
from tests.submissions import CORRECT_FILES, IMPORT, create_zip, edit_files, write_zip

CORRECT_ZIP = create_zip(CORRECT_FILES)
NO_TIES_ZIP = create_zip(edit_files(" + ties", ""))
CRASHING_ZIP = create_zip(edit_files(IMPORT, "# <script>alert(1)</script>\n"))
# The labels of three students in a download from Canvas.
ANA = "leeana_101_9001_work.zip"
CY = "ngcy_LATE_103_9003_work.zip"
BO = "wubo_102_9002_work.zip"
CANVAS_DOWNLOAD = {ANA: CORRECT_ZIP, CY: CRASHING_ZIP, BO: NO_TIES_ZIP}


def run_grade(*options, download=None, csv_name="marks.csv"):
    """Run `grade` on `download`, or on the previous download, and return the CSV's rows."""
    if download is not None:
        write_zip(Path("download.zip"), download)
    run_cli(["grade", "download.zip", "--csv", csv_name, *options])
    return read_rows(csv_name)


def edit_last_row(rows, **cells):
    """Save `rows` with `cells` in the last one, run `grade`, and return the new rows."""
    write_rows([*rows[:-1], rows[-1] | cells])
    return run_grade()


def read_rows(path="marks.csv"):
    text = Path(path).read_text(encoding="utf-8-sig")
    delimiter = ";" if text.startswith("submission;") else ","
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def write_rows(rows, path="marks.csv", delimiter=",", encoding="utf-8-sig"):
    """Save `rows` as a spreadsheet program does, with "?" for what `encoding` lacks."""
    with open(path, "w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def list_totals(rows):
    return [(row["total"], row["final_total"]) for row in rows]


def get_feedback_path(label, csv_stem="marks"):
    return Path(f"{csv_stem}-feedback", f"{label}.txt")


def read_feedback(label, csv_stem="marks"):
    return get_feedback_path(label, csv_stem).read_text(encoding="utf-8")


def list_backups(csv_stem="marks"):
    """Return the feedback files that were moved to the record directory."""
    return list(Path(f"{csv_stem}-records").glob("*-*.txt"))


def read_review_page():
    return BeautifulSoup(Path("marks-review.html").read_bytes(), "html.parser")


def read_all_files(directory="."):
    """Return the content of every file below `directory`, except the lock, by path."""
    paths = [path for path in Path(directory).rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in paths if path.name != "lock"}
