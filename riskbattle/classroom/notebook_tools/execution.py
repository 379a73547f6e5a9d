"""Running a notebook in a fresh kernel, and operating the controls of chosen cells."""

import asyncio
import copy
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from .cells import CONTROLS_TAG, CellProblems, Notebook, has_tag, is_executable, may_raise
from .controls import iterate_actions, list_controls
from .kernel import Kernel, start_kernel
from .kernel_functions import prepare_kernel, restore_namespace, save_namespace
from .notebook_files import NotebookError, format_problems
from .outputs import WidgetStates, create_static_outputs

NO_CONTROL_MESSAGE = f"it is tagged {CONTROLS_TAG}, but displays no control that can be operated"

type SetupFunction = Callable[[], None]  # one of `kernel_functions`


@dataclass(frozen=True)
class ControlTest:
    """How many controls of one cell were operated, and the first `problem`, if any."""

    control_count: int
    problem: str | None = None


@dataclass(frozen=True)
class NotebookRun:
    """The result of running a notebook.

    `live_notebook` has the outputs that JupyterLab would save, which refer to live widgets.
    `static_notebook` has outputs that can be read without a kernel. `errors` and `control_tests`
    are keyed by cell index.
    """

    live_notebook: Notebook
    static_notebook: Notebook
    errors: CellProblems
    control_tests: dict[int, ControlTest] = field(default_factory=dict)

    @property
    def control_count(self) -> int:
        """The number of controls that were operated."""
        return sum(test.control_count for test in self.control_tests.values())

    @property
    def control_problems(self) -> CellProblems:
        """The problem of each cell whose controls failed their test."""
        return {index: test.problem for index, test in self.control_tests.items() if test.problem}


def refresh_outputs(
    directory: Path, notebook: Notebook, setup: SetupFunction | None = None
) -> None:
    """Run `notebook` in `directory`, and replace its outputs with static ones.

    `setup` is called in the kernel first. Raise NotebookError if any cell fails.
    """
    run = execute_notebook(directory, notebook, setup)
    if run.errors:
        raise NotebookError(*format_problems(notebook, run.errors))
    notebook.update(run.static_notebook)


def execute_notebook(
    directory: Path,
    notebook: Notebook,
    setup: SetupFunction | None = None,
    control_cell_indices: Collection[int] = (),
) -> NotebookRun:
    """Run a copy of `notebook` in `directory`, and return the result.

    `setup` is called in the kernel first. The controls of the cells at `control_cell_indices` are
    operated after the last cell, so that they change no output and no cell's result.
    """
    notebook = copy.deepcopy(notebook)
    if not any(map(is_executable, notebook.cells)):
        return _create_run(notebook, widget_states={}, errors={})
    coroutine = _execute_in_kernel(directory, notebook, setup, control_cell_indices)
    return asyncio.run(coroutine, loop_factory=asyncio.SelectorEventLoop)  # zmq needs this loop


async def _execute_in_kernel(
    directory: Path,
    notebook: Notebook,
    setup: SetupFunction | None,
    control_cell_indices: Collection[int],
) -> NotebookRun:
    async with start_kernel(directory, notebook) as kernel:
        await _set_up_kernel(kernel, setup)
        errors: CellProblems = {}
        saved_indices = []
        for index, cell in enumerate(notebook.cells):
            if not is_executable(cell):
                continue
            error = await kernel.run_cell(index)
            if error and kernel.is_stopped:
                return _create_run(notebook, kernel.widget_state, errors | {index: error})
            if error and not may_raise(cell):
                errors[index] = error
            elif index in control_cell_indices:
                await kernel.call(save_namespace, index)
                saved_indices.append(index)
        run = _create_run(notebook, kernel.widget_state, errors)
        return replace(run, control_tests=await _test_controls(kernel, saved_indices))


async def _set_up_kernel(kernel: Kernel, setup: SetupFunction | None) -> None:
    error = await kernel.call(prepare_kernel)
    if setup and not error:
        error = await kernel.call(setup)
    if error:
        raise NotebookError(f"its kernel could not be set up: {error}")


def _create_run(
    notebook: Notebook, widget_states: WidgetStates, errors: CellProblems
) -> NotebookRun:
    static_notebook = copy.deepcopy(notebook)
    static_notebook.metadata.pop("widgets", None)
    for cell in static_notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = create_static_outputs(cell, widget_states)
    return NotebookRun(copy.deepcopy(notebook), static_notebook, errors)


async def _test_controls(kernel: Kernel, cell_indices: list[int]) -> dict[int, ControlTest]:
    control_tests = {}
    for index in cell_indices:
        control_tests[index] = await _test_cell_controls(kernel, index)
        if kernel.is_stopped:
            break
    return control_tests


async def _test_cell_controls(kernel: Kernel, index: int) -> ControlTest:
    """Operate the controls of the cell at `index`, until a callback fails."""
    cell = kernel.nb.cells[index]
    # A callback reads global names such as `slider`, which a later cell may have bound again.
    await kernel.call(restore_namespace, index)
    control_ids = list_controls(cell.outputs, kernel.widget_state)
    operated_ids = set()
    for action in iterate_actions(control_ids, kernel.widget_state):
        operated_ids.add(action.model_id)
        if error := await kernel.call(action.function, action.model_id, *action.arguments):
            problem = f"a callback failed when {action.description}: {error}"
            return ControlTest(len(operated_ids), problem)
    if not operated_ids and not has_tag(cell, "exercise"):  # an exercise may still be blank
        return ControlTest(0, NO_CONTROL_MESSAGE)
    return ControlTest(len(operated_ids))
