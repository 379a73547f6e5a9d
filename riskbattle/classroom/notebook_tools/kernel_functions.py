"""The functions that run inside a notebook's kernel. `Kernel.call` calls them.

Their arguments are sent as source code, so each must be a literal.
"""

import hashlib
import importlib
import os
import sys
from typing import Any

lazy import ipywidgets
lazy from IPython.core.getipython import get_ipython

lazy from riskbattle.widgets.assets import EMBED_TRACES_VARIABLE

_saved_namespaces: dict[int, dict[str, Any]] = {}  # by cell index


def prepare_kernel() -> None:
    """Remove the causes of output that would differ between two runs of the same notebook."""
    # ipykernel names a cell's file after the process id, which then appears in every warning.
    # IPYKERNEL_CELL_NAME would give all cells one name, and `inspect.getsource` needs one each.
    _get_shell().compile.get_code_name = _get_cell_filename
    # Matplotlib reports on stderr when it builds its font cache, so that is done outside any cell.
    importlib.import_module("matplotlib.font_manager")


def _get_cell_filename(raw_code: str, transformed_code: str, execution_count: int) -> str:
    checksum = hashlib.sha256(raw_code.encode()).hexdigest()
    return f"<cell-{checksum[:12]}>"


def enable_embedded_traces() -> None:
    """Make each `StepThrough` put its whole trace in its HTML, so that it works on a page."""
    os.environ[EMBED_TRACES_VARIABLE] = "1"


def disable_save_homework() -> None:
    """Replace `save_homework` with a function that writes nothing."""
    public_names = vars(sys.modules["riskbattle"])
    public_names["save_homework"] = lambda *functions, **options: None


def save_namespace(cell_index: int) -> None:
    """Record what each of the notebook's global names refers to after the cell at `cell_index`."""
    _saved_namespaces[cell_index] = dict(_get_shell().user_ns)


def restore_namespace(cell_index: int) -> None:
    """Bind the notebook's global names as `save_namespace` recorded them for `cell_index`."""
    namespace = _get_shell().user_ns
    namespace.clear()
    namespace.update(_saved_namespaces[cell_index])


def click_button(model_id: str) -> None:
    """Run the callbacks of the button whose id is `model_id`."""
    _get_widget(model_id).click()


def set_widget_attribute(model_id: str, attribute: str, value: object) -> None:
    """Set `attribute` to `value` on the widget whose id is `model_id`, which runs its observers."""
    setattr(_get_widget(model_id), attribute, value)


def _get_widget(model_id: str) -> Any:
    deserialize = ipywidgets.widget_serialization["from_json"]
    return deserialize(f"IPY_MODEL_{model_id}", None)


def _get_shell() -> Any:
    return get_ipython()
