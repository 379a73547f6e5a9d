// Displays a widget's picture and message, and keeps its keys from JupyterLab's commands.

// Every widget loads this module. Adding the same listener again has no effect.
addEventListener("keydown", (window.riskbattleHandleKey ??= handleKey), true);
addEventListener("beforeinput", (window.riskbattleHandleInput ??= handleInput), true);

// In a widget, typing and its undo change only a text box: never a slider's readout or a cell.
function handleInput(event) {
  if (!document.activeElement.closest(".riskbattle")) return;
  event.stopPropagation(); // JupyterLab would cancel the browser's undo
  if (!event.target.matches("input")) event.preventDefault();
}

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
  if (target.matches("input, textarea, select, [role=slider], .rb-viewer, .rb-viewer *")) return;
  const viewer = findInView(".rb-viewer", widget) ?? findInView(".rb-viewer", document);
  if (!viewer || (target.isContentEditable && target.textContent)) return;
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
  focusFirstControl(prompt.closest(".riskbattle")); // the browser then types this key there
}

function findInView(selector, scope) {
  const measure = (element) => {
    const box = element.getBoundingClientRect();
    return element.checkVisibility() ? Math.min(box.bottom, innerHeight) - Math.max(box.top, 0) : 0;
  };
  const elements = [...(scope?.querySelectorAll(selector) ?? [])];
  return elements.filter((element) => measure(element) > 0).sort((a, b) => measure(b) - measure(a))[0];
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
  // A control that is disabled while it has the focus would swallow every later key.
  let focused = null;
  widget.addEventListener("focusin", (event) => (focused = event.target));
  new MutationObserver(() => {
    const isFocusLost = [focused, document.body].includes(document.activeElement);
    if (focused?.disabled && isFocusLost) focusFirstControl(widget);
  }).observe(widget, { subtree: true, attributeFilter: ["disabled"] });
}

function render({ model, el, signal }) {
  el.innerHTML = `<div class="rb-figure"><div></div><img></div><div role="status"></div>
    <p class="rb-disconnected" hidden>These controls have stopped. Choose Run &gt; Run All Cells.</p>`;
  const [figure, status, notice] = el.children;
  const [detail, image] = figure.children;
  const showText = () => {
    status.textContent = image.alt = model.get("message");
    status.hidden = !status.textContent;
    status.role = status.hidden ? "none" : "status";
    detail.innerHTML = model.get("detail_html");
  };
  const showPicture = () => {
    const png = model.get("png");
    URL.revokeObjectURL(image.src);
    image.hidden = !png?.byteLength;
    image.width = model.get("width");
    if (!image.hidden) image.src = URL.createObjectURL(new Blob([png], { type: "image/png" }));
  };
  model.on("change:message change:detail_html", showText);
  model.on("change:png", showPicture);
  showText();
  showPicture();

  // A view is rendered before it is in the page.
  const attachIfConnected = () =>
    el.isConnected ? attach(el.closest(".riskbattle")) : signal.aborted || requestAnimationFrame(attachIfConnected);
  requestAnimationFrame(attachIfConnected);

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
