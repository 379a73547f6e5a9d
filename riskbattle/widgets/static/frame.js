// Displays a widget's picture and message, from the Frame model in frame.py.
// keepFocusInside is defined in keyboard.js, which frame.py joins to this file.

const KERNEL_POLL_MILLISECONDS = 500;
const FRAME_HTML = `
  <div class="rb-figure"><div class="rb-detail"></div><img></div>
  <div class="rb-message" role="status"></div>
  <p class="rb-disconnected" hidden>
    These controls have stopped working. To start them again, choose Run &gt; Run All Cells.
  </p>`;

function showText(model, frame) {
  const message = model.get("message");
  const status = frame.querySelector(".rb-message");
  status.textContent = message;
  status.hidden = !message;
  status.role = message ? "status" : "none";
  frame.querySelector("img").alt = message;
  frame.querySelector(".rb-detail").innerHTML = model.get("detail_html");
}

function showPicture(model, frame) {
  const image = frame.querySelector("img");
  // A new URL cancels the loading of the previous one, so a slow browser would display no frame of
  // Play. Instead, wait for that picture, and then skip to the newest.
  if (!image.complete) {
    image.onload = () => showPicture(model, frame);
    return;
  }
  image.onload = null;

  const png = model.get("png");
  URL.revokeObjectURL(image.src);
  image.hidden = !png?.byteLength;
  image.width = model.get("width");
  if (!image.hidden) {
    image.src = URL.createObjectURL(new Blob([png], { type: "image/png" }));
  }
}

/**
 * Return the output that holds the fallback of `widget`, or null. It is the output just before the
 * widget's. Each front end wraps an output differently, so this tries each ancestor of `widget`.
 */
function findFallbackOutput(widget) {
  let ancestor = widget;
  while (ancestor && !ancestor.matches(".jp-OutputArea")) {
    const previous = ancestor.previousElementSibling;
    if (previous?.querySelector(".rb-fallback")) {
      // A widget inside a user's own layout has no fallback, so this one may be another widget's.
      return previous.querySelector(".riskbattle") ? null : previous;
    }
    ancestor = ancestor.parentElement;
  }
  return null;
}

function hideFallback(widget) {
  const fallbackOutput = findFallbackOutput(widget);
  if (!fallbackOutput) return;
  fallbackOutput.style.display = "none";
  const pictureOutput = fallbackOutput.previousElementSibling;
  if (pictureOutput && fallbackOutput.querySelector(".rb-follows-picture")) {
    pictureOutput.style.display = "none";
  }
}

/** Call `callback` once `element` is in the page, unless `signal` is aborted first. */
function callWhenConnected(element, signal, callback) {
  requestAnimationFrame(() => {
    if (element.isConnected) {
      callback();
    } else if (!signal.aborted) {
      callWhenConnected(element, signal, callback);
    }
  });
}

/** Show a notice whenever the widget's kernel is gone. Return a function that stops the polling. */
function watchKernel(model, frame) {
  const getKernelId = () => model.widget_manager?.kernel?.id;
  const originalKernelId = getKernelId();
  const timer = setInterval(() => {
    const widget = frame.closest(".riskbattle");
    if (!widget) return;
    // ipywidgets adds this class when the kernel restarts, but not when it is shut down or changed.
    const hasRestarted = widget.matches(".jupyter-widgets-disconnected");
    const isDisconnected = hasRestarted || getKernelId() !== originalKernelId;
    frame.querySelector(".rb-disconnected").hidden = !isDisconnected;
    widget.classList.toggle("rb-is-disconnected", isDisconnected);
  }, KERNEL_POLL_MILLISECONDS);
  return () => clearInterval(timer);
}

/** anywidget calls this for each view. It calls the returned function when the view is removed. */
function render({ model, el: frame, signal }) {
  frame.innerHTML = FRAME_HTML;
  showText(model, frame);
  showPicture(model, frame);
  model.on("change:message change:detail_html", () => showText(model, frame));
  model.on("change:png", () => showPicture(model, frame));

  callWhenConnected(frame, signal, () => {
    const widget = frame.closest(".riskbattle");
    hideFallback(widget);
    keepFocusInside(widget);
  });
  return watchKernel(model, frame);
}

export default { render };
