// Displays a widget's picture and message, and keeps its keys from JupyterLab's commands.

if (!window.riskbattleHandleKey) addEventListener("keydown", (window.riskbattleHandleKey = handleKey), true);

function handleKey(event) {
  const { key, target } = event;
  const hasModifier = event.ctrlKey || event.altKey || event.metaKey;
  const widget = target.closest(".riskbattle");
  if (widget) {
    // JupyterLab would take a plain key for a command, and Ctrl+Z for an undo of the cell's code.
    const isRunCell = event.shiftKey && key == "Enter" && !target.matches(".rb-prompt");
    target.toggleAttribute("data-lm-suppress-shortcuts", hasModifier ? /^[yz]$/i.test(key) : !isRunCell);
  }
  if (hasModifier || target.closest("[role^=menu], .jp-Dialog, .jp-DirListing")) return;
  if (/^Arrow(Left|Right)$/.test(key)) forwardArrow(event, widget);
  else if (/^\S$/.test(key) && !target.matches(":read-write")) forwardCharacter(event, widget);
}

// Left and right step the trace that is most in view, unless they move a slider or a text cursor.
function forwardArrow(event, widget) {
  const { key, target } = event;
  const isUsed = target.matches("input, textarea, select, [role=slider], .rb-viewer, .rb-viewer *");
  if (isUsed || (target.isContentEditable && target.textContent)) return;
  const viewer = findInView(".rb-viewer", widget) ?? findInView(".rb-viewer", document);
  if (!viewer) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  viewer.focus({ preventScroll: true });
  viewer.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

// A prompt takes any character typed in its widget or on the next cell, and a number if in view.
function forwardCharacter(event, widget) {
  const scope = /[\d-]/.test(event.key) ? document : event.target.closest(".jp-Cell")?.previousElementSibling;
  const prompt = widget ? widget.querySelector(".rb-prompt") : findInView(".rb-prompt", scope);
  if (!prompt) return;
  event.stopImmediatePropagation();
  if (prompt.disabled) focusFirstControl(prompt.closest(".riskbattle"));
  prompt.focus(); // the browser then types this key there
}

function findInView(selector, scope) {
  const measureVisibleHeight = (element) => {
    const box = element.getBoundingClientRect();
    const view = (element.closest(".jp-WindowedPanel-outer") ?? document.body).getBoundingClientRect();
    return element.checkVisibility() ? Math.min(box.bottom, view.bottom) - Math.max(box.top, view.top) : 0;
  };
  const elements = [...(scope?.querySelectorAll(selector) ?? [])].filter((element) => measureVisibleHeight(element) > 0);
  return elements.sort((first, second) => measureVisibleHeight(second) - measureVisibleHeight(first))[0];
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
  hideFallback(widget);
  // A slider's readout, if typed over, would disagree with the picture.
  widget.addEventListener("beforeinput", (event) => event.target.matches(".widget-readout") && event.preventDefault());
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

  // A view is rendered before it is in the page.
  const attachWhenConnected = () =>
    el.isConnected ? attach(el.closest(".riskbattle")) : (request = requestAnimationFrame(attachWhenConnected));
  let request = requestAnimationFrame(attachWhenConnected);

  // ipywidgets marks a widget when its kernel restarts, but not when it is shut down or changed.
  const getKernelId = () => model.widget_manager?.kernel?.id;
  const kernelId = getKernelId();
  const timer = setInterval(() => {
    const widget = el.closest(".riskbattle");
    notice.hidden = getKernelId() == kernelId && !widget?.matches(".jupyter-widgets-disconnected");
    widget?.classList.toggle("rb-is-disconnected", !notice.hidden);
  }, 500);
  return () => {
    clearInterval(timer);
    cancelAnimationFrame(request);
  };
}

export default { render };
