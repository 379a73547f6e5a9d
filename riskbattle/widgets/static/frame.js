// Displays a widget's picture and message, and keeps its keys from JupyterLab's commands.

// JupyterLab reads a key outside a text box as a command: x cuts the cell, and 00 restarts the
// kernel. After Shift+Enter the focus is on the next cell, so the widget that was displayed or used
// last also takes its keys from there, until the user clicks or moves elsewhere.
const keyboard = (window.riskbattleKeyboard ??= installKeyHandlers({ recipient: null }));

function installKeyHandlers(state) {
  window.addEventListener("keydown", (event) => handleKey(event, state), true);
  for (const type of ["pointerdown", "focusin"]) {
    window.addEventListener(type, (event) => {
      const widget = event.target.closest?.(".riskbattle");
      if (widget || type == "pointerdown") state.recipient = widget;
    }, true);
  }
  window.addEventListener("beforeinput", (event) => {
    // A slider's readout, if typed over, would disagree with the picture.
    if (event.target.matches?.(".riskbattle .widget-readout")) event.preventDefault();
  });
  return state;
}

function handleKey(event, state) {
  const { key, target } = event;
  const hasModifier = event.ctrlKey || event.altKey || event.metaKey;
  const inside = target.closest?.(".riskbattle");
  if (inside) {
    const isRunCell = event.shiftKey && key == "Enter" && !target.matches(".rb-prompt");
    target.toggleAttribute("data-lm-suppress-shortcuts", !hasModifier && !isRunCell);
  } else if (["Escape", "Enter", "ArrowUp", "ArrowDown"].includes(key)) {
    state.recipient = null;
  }
  const widget = inside ?? (isBesideRecipient(event, state.recipient) && state.recipient);
  if (!widget || hasModifier) return;

  const prompt = widget.querySelector(".rb-prompt");
  const viewer = widget.querySelector(".rb-viewer");
  if (prompt && target != prompt && /^\S$/.test(key)) {
    event.stopImmediatePropagation();
    if (prompt.disabled) focusFirstControl(widget);
    prompt.focus(); // the browser then types this key there
  } else if (viewer && !viewer.contains(target) && /^Arrow(Left|Right)$/.test(key)) {
    event.stopImmediatePropagation();
    event.preventDefault();
    viewer.focus({ preventScroll: true });
    viewer.dispatchEvent(new KeyboardEvent("keydown", { key }));
  }
}

function isBesideRecipient({ key, target }, recipient) {
  const cell = target.closest?.(".jp-Cell");
  if (!recipient?.offsetParent || target.matches("input, textarea")) return false;
  if (!cell) return !target.isContentEditable && /^[\d-]$/.test(key); // Tab has left the notebook
  if (!cell.contains(recipient) && !cell.previousElementSibling?.contains(recipient)) return false;
  // Running the last cell opens an empty editor, where code seldom starts with these keys.
  return !target.isContentEditable || (!target.textContent && /^([\d-]|Arrow.*)$/.test(key));
}

function focusFirstControl(widget) {
  const control = widget.querySelector(".rb-prompt:enabled") ?? widget.querySelector("button:enabled");
  (control ?? widget).focus({ preventScroll: true });
}

// The fallback is the one or two outputs before the widget's, in any front end.
function hideFallback(widget) {
  for (let output = widget; output && !output.matches(".jp-OutputArea"); output = output.parentElement) {
    const previous = output.previousElementSibling;
    const still = previous?.querySelector(".rb-still");
    if (!still) continue;
    if (previous.querySelector(".riskbattle")) return; // this widget is inside a user's own layout
    previous.style.display = "none";
    if (still.matches(".rb-pictured")) previous.previousElementSibling?.style.setProperty("display", "none");
    return;
  }
}

function attach(widget) {
  widget.tabIndex = -1; // so that a click on any part puts the focus inside
  keyboard.recipient = widget;
  hideFallback(widget);
  // A control that is disabled while it has the focus would swallow every later key.
  let focused = null;
  widget.addEventListener("focusin", (event) => (focused = event.target));
  new MutationObserver(() => {
    const isFocusLost = [focused, document.body].includes(document.activeElement);
    if (focused?.disabled && isFocusLost) focusFirstControl(widget);
  }).observe(widget, { subtree: true, attributeFilter: ["disabled"] });
}

function render({ model, el }) {
  el.innerHTML = `<div class="rb-figure"><div></div><img></div><div role="status"></div>
    <p class="rb-disconnected" hidden>These controls have stopped. Choose Run &gt; Run All Cells.</p>`;
  const [figure, status, notice] = el.children;
  const [detail, image] = figure.children;
  const showMessage = () => {
    status.textContent = image.alt = model.get("message");
    status.hidden = !status.textContent;
    status.role = status.hidden ? "none" : "status";
  };
  const showDetail = () => (detail.innerHTML = model.get("detail_html"));
  const showPicture = () => {
    const png = model.get("png");
    URL.revokeObjectURL(image.src);
    image.hidden = !png?.byteLength;
    image.width = model.get("width");
    if (!image.hidden) image.src = URL.createObjectURL(new Blob([png], { type: "image/png" }));
  };
  for (const [name, show] of [["png", showPicture], ["message", showMessage], ["detail_html", showDetail]]) {
    model.on(`change:${name}`, show);
    show();
  }

  // A view is rendered before it is in the page. This observer first fires once it is there.
  el.style.minHeight = "1px";
  const observer = new ResizeObserver(() => {
    if (!el.isConnected) return;
    observer.disconnect();
    attach(el.closest(".riskbattle"));
  });
  observer.observe(el);

  // ipywidgets marks a widget when its kernel restarts, but not when it is shut down or changed.
  const getKernelId = () => model.widget_manager?.kernel?.id;
  const kernelId = getKernelId();
  const timer = setInterval(() => {
    const widget = el.closest(".riskbattle");
    notice.hidden = getKernelId() == kernelId && !widget?.matches(".jupyter-widgets-disconnected");
    widget?.classList.toggle("rb-is-disconnected", !notice.hidden);
  }, 500);
  return () => clearInterval(timer);
}

export default { render };
