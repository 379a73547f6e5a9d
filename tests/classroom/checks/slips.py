"""Generating a beginner's slips from a correct program. Each slip changes one line."""

import ast
import keyword
import re
from typing import NamedTuple

INDENT = "    "
STRING_OR_NAME = re.compile(r'(?<!f)"[^"]*"|(?P<name>\b[a-z_]\w{3,}\b)')  # "armies", or battles
NUMBER = re.compile(r"(?<![\w\"{])-?\d+\b")  # -1, but not the 1 of a1


class Slip(NamedTuple):
    kind: str
    line: str  # the correct line, without its indentation
    code: str  # the whole program, with the slip


def list_slips(code):
    """Return every slip in `code` that Python can still compile, each program once."""
    lines = code.splitlines()
    slips_by_program = {}
    for index in range(1, len(lines)):
        for kind, new_lines in iterate_edits(lines, index):
            new_code = "\n".join(new_lines) + "\n"
            if (program := dump_program(new_code)) and program != dump_program(code):
                slips_by_program.setdefault(program, Slip(kind, lines[index].strip(), new_code))
    return list(slips_by_program.values())


def dump_program(code):
    try:
        compile(code, "<slip>", "exec")
    except SyntaxError:
        return None
    return ast.dump(ast.parse(code))


def iterate_edits(lines, index):
    """Yield (kind, new lines) for each slip in the line at `index`."""
    before = lines[:index]
    line = lines[index]
    after = lines[index + 1 :]
    yield "deleted", before + after
    yield "indented", [*before, INDENT + line, *after]
    if line.startswith(2 * INDENT):
        yield "dedented", [*before, line.removeprefix(INDENT), *after]
    for new_lines in iterate_moves(before + after, line.strip()):
        yield "moved", new_lines
    for new_line in iterate_misspellings(line):
        yield "misspelt", [*before, new_line, *after]
    for new_line in iterate_quoted_numbers(line):
        yield "quoted", [*before, new_line, *after]
    for new_line in iterate_swapped_arguments(line):
        yield "swapped", [*before, new_line, *after]


def iterate_moves(other_lines, statement):
    """Yield the lines with `statement` before each of the others, and last."""
    if statement.endswith(":"):
        return
    for index in range(1, len(other_lines) + 1):
        neighbour = other_lines[min(index, len(other_lines) - 1)]
        indentation = neighbour.removesuffix(neighbour.lstrip())
        yield [*other_lines[:index], indentation + statement, *other_lines[index:]]


def iterate_misspellings(line):
    for match in STRING_OR_NAME.finditer(line):
        if match["name"] and not keyword.iskeyword(match["name"]):
            yield line[: match.end() - 1] + line[match.end() :]


def iterate_quoted_numbers(line):
    for match in NUMBER.finditer(line):
        yield f"{line[: match.start()]}'{match[0]}'{line[match.end() :]}"


def iterate_swapped_arguments(line):
    statement = line.strip()
    if statement.endswith(":") or statement == "break":
        return
    tree = ast.parse(statement)
    for call in ast.walk(tree):
        if not isinstance(call, ast.Call):
            continue
        arguments = call.args
        for index in range(len(arguments) - 1):
            call.args = [*arguments[:index], arguments[index + 1], arguments[index]]
            call.args += arguments[index + 2 :]
            yield line.replace(statement, ast.unparse(tree))
        call.args = arguments
