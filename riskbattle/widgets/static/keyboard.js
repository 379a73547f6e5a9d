// Sends the keys that are meant for a widget to that widget, and not to JupyterLab's commands.
// frame.py joins this file and frame.js into one module.

// Each widget loads its own copy of this module. The listeners are stored on `window`, so every
// copy adds the same two functions, and adding a listener again has no effect.
window.riskbattleHandleKeyDown ??= handleKeyDown;
window.riskbattleHandleBeforeInput ??= handleBeforeInput;
addEventListener("keydown", window.riskbattleHandleKeyDown, { capture: true });
addEventListener("beforeinput", window.riskbattleHandleBeforeInput, { capture: true });

/** In a widget, let typing and undo change only a text box: never a slider's readout or a cell. */
function handleBeforeInput(event) {
  if (!document.activeElement.closest(".riskbattle")) return;
  event.stopPropagation(); // otherwise JupyterLab cancels the browser's undo
  if (!event.target.matches("input")) event.preventDefault();
}

function handleKeyDown(event) {
  const widget = event.target.closest(".riskbattle");
  if (widget) {
    // Lumino, JupyterLab's toolkit, runs no shortcut for a target that has this attribute.
    event.target.toggleAttribute("data-lm-suppress-shortcuts", isWidgetKey(event));
  }
  const isInJupyterControl = event.target.closest("[role^=menu], .jp-Dialog, .jp-DirListing");
  if (hasModifier(event) || isInJupyterControl) return;

  if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    forwardArrowKey(event, widget);
  } else if (event.key === "Enter") {
    forwardEnterKey(event);
  } else if (isVisibleCharacter(event.key)) {
    forwardCharacter(event, widget);
  }
}

function hasModifier(event) {
  return event.ctrlKey || event.altKey || event.metaKey;
}

/** Return whether `key` is one character other than a space: "7" or "-", but not "Tab". */
function isVisibleCharacter(key) {
  return /^\S$/.test(key);
}

/** Return whether a key that was pressed inside a widget is for the widget, and not JupyterLab. */
function isWidgetKey(event) {
  if (hasModifier(event)) {
    return /^[yz]$/i.test(event.key); // Ctrl+Z and Ctrl+Y would undo or redo the cell's code
  }
  if (event.shiftKey && event.key === "Enter") {
    return event.target.matches(".rb-prompt"); // anywhere else, Shift+Enter runs the cell
  }
  return true;
}

/** Step through the trace that is most in view, unless the key moves a slider or a text cursor. */
function forwardArrowKey(event, widget) {
  const { key, target } = event;
  if (target.matches("input, textarea, select, [role=slider], .rb-viewer, .rb-viewer *")) return;
  if (target.isContentEditable && target.textContent) return;
  const viewer = findMostVisible(".rb-viewer", widget) ?? findMostVisible(".rb-viewer", document);
  if (!viewer) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  viewer.focus({ preventScroll: true });
  viewer.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

/**
 * Shift+Enter on a widget's cell selects the next cell. If that is a text cell and the widget has a
 * prompt, make Enter focus the prompt. JupyterLab would open the text for editing.
 */
function forwardEnterKey(event) {
  if (event.shiftKey || !event.target.matches(".jp-MarkdownCell")) return;
  const prompt = findMostVisible(".rb-prompt", event.target.previousElementSibling);
  if (!prompt) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  focusFirstControl(prompt.closest(".riskbattle"));
}

/** Move the focus to the prompt that a character is meant for. The browser then types it there. */
function forwardCharacter(event, widget) {
  if (event.target.matches(":read-write")) return;
  const prompt = findPromptForCharacter(event, widget);
  if (!prompt) return;
  event.stopImmediatePropagation();
  focusFirstControl(prompt.closest(".riskbattle"));
}

/** A prompt gets any character from its widget or the next cell, and a number from anywhere. */
function findPromptForCharacter(event, widget) {
  if (widget) return widget.querySelector(".rb-prompt");
  const isPartOfNumber = "-0123456789".includes(event.key);
  if (isPartOfNumber) return findMostVisible(".rb-prompt", document);
  const previousCell = event.target.closest(".jp-Cell")?.previousElementSibling;
  return findMostVisible(".rb-prompt", previousCell);
}

/** Return the match of `selector` in `container` with the most height in the window, or null. */
function findMostVisible(selector, container) {
  if (!container) return null;
  let mostVisible = null;
  let maxHeight = 0;
  for (const element of container.querySelectorAll(selector)) {
    const height = measureVisibleHeight(element);
    if (height > maxHeight) {
      mostVisible = element;
      maxHeight = height;
    }
  }
  return mostVisible;
}

function measureVisibleHeight(element) {
  if (!element.checkVisibility()) return 0;
  const box = element.getBoundingClientRect();
  return Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
}

function focusFirstControl(widget) {
  const prompt = widget.querySelector(".rb-prompt:enabled");
  const button = widget.querySelector("button:enabled");
  const control = prompt ?? button ?? widget;
  control.focus({ preventScroll: true });
}

/** Keep the focus in `widget` after a click on it, and when the focused control is disabled. */
function keepFocusInside(widget) {
  widget.tabIndex = -1; // a click on any part now focuses the widget

  // A control that is disabled while it has the focus would receive no key, and pass none on.
  let lastFocused = null;
  widget.addEventListener("focusin", (event) => {
    lastFocused = event.target;
  });
  const observer = new MutationObserver(() => {
    const isFocusLost = [lastFocused, document.body].includes(document.activeElement);
    if (lastFocused?.disabled && isFocusLost) focusFirstControl(widget);
  });
  observer.observe(widget, { subtree: true, attributeFilter: ["disabled"] });
}
