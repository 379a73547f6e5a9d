"""Converting a check's failure, or a syntax error, to a `Finding`."""

import re
from pathlib import Path

from riskbattle.classroom.checks.failures import Failure
from riskbattle.classroom.checks.hints import explain_failure
from riskbattle.tracing.results import MAX_TEXT_LENGTH

from .observations import Finding, SourceLine
from .source_files import Sources

# The part of a SyntaxError's message that differs between students with the same mistake.
# Examples: " on line 3", " (detected at line 3)"
LINE_REFERENCE = re.compile(r" \(?(on|detected at) line \d+\)?")


def describe_failure(
    failure: Failure, subject: str, default_line: SourceLine, sources: Sources
) -> Finding:
    """Return the finding for `failure`, with any hint that a trace of `sources` proves.

    Its cause starts with `subject`. It is at the line that raised, or else at `default_line`.
    """
    for path, error in sources.syntax_errors.items():
        if failure.is_exception and failure.result and failure.result.exception is error:
            # The mistake is in that file, and not in the import that raised.
            return describe_syntax_error(path, error)._replace(criteria=failure.criteria)

    failure = explain_failure(failure).failure
    source_line = default_line
    if location := failure.location:
        source_line = SourceLine(Path(location.code.co_filename).name, location.line)
    return Finding(
        cause=f"{subject} {failure.cause}",
        details=str(failure),
        source_line=source_line,
        criteria=failure.criteria,
        transcript=failure.transcript.format_text() if failure.transcript else "",
        undefined_name=_get_undefined_name(failure),
    )


def _get_undefined_name(failure: Failure) -> str:
    if not failure.is_exception or failure.result is None:
        return ""
    match failure.result.exception:
        case NameError(name=name) | AttributeError(name=name) | ImportError(name_from=name):
            return name or ""
    return ""


def describe_syntax_error(path: Path, error: SyntaxError) -> Finding:
    """Return the finding for `error`, which compiling the file `path` raised."""
    line_number = error.lineno or 0
    quoted_line = (error.text or "").strip()[:MAX_TEXT_LENGTH]
    details = f"{type(error).__name__}: {error.msg}\n"
    details += f"Your line {line_number} of {path.name}:\n    {quoted_line}"
    cause = f"a file has a syntax error: {LINE_REFERENCE.sub('', error.msg)}"
    return Finding(cause, details, SourceLine(path.name, line_number))
