// Displays a trace: the JSON from _serialize_trace in step_through.py.
// Stepping needs no kernel, so exported pages include this file too, and call createViewer.

const MAX_REPEATED_SOURCE_LENGTH = 48; // a longer expression is shown only in the listing
const MAX_OUTPUT_LENGTH = 4000;
const VIEWER_HTML = `
  <div class="rb-controls">
    <button class="rb-back" title="Go to the previous step">◀ Back</button>
    <button class="rb-next" title="Go to the next step, even if it is in another function">Next ▶</button>
    <button class="rb-over" title="Go to the next step in this function, and skip the steps of any function that it calls">Step over</button>
    <button class="rb-out" title="Finish this function, and go to the line that called it">Step out</button>
    <input class="rb-step-slider" type="range" min="1" aria-label="step">
  </div>
  <div role="status"></div>
  <div class="rb-listing"></div>
  <div class="rb-state">
    <div class="rb-stages"></div>
    <div><div class="rb-stack"></div><div class="rb-variables"></div></div>
  </div>
  <div role="log" aria-label="printed output"><pre></pre></div>`;

function createElement(tagName, className, ...children) {
  const element = document.createElement(tagName);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Return one line of a listing. `html` is its highlighted source. */
function createLineElement(lineNumber, html, isExecuted) {
  const code = createElement("code");
  code.innerHTML = html;
  // A wrapped line continues four characters to the right of its own indentation.
  const indentWidth = code.textContent.length - code.textContent.trimStart().length;
  code.style.setProperty("--indent", `${indentWidth + 4}ch`);

  const number = createElement("span", "rb-line-number", lineNumber);
  const line = createElement("div", "rb-line", number, code);
  line.dataset.lineNumber = lineNumber;
  if (isExecuted) {
    line.classList.add("rb-executed");
    line.title = "Go to the next step that runs this line";
  }
  return line;
}

/** Return an element for each line of the listing at `listingIndex` in `trace`. */
function createLineElements(trace, listingIndex) {
  const { firstLineNumber, htmlLines } = trace.listings[listingIndex];
  const steps = trace.steps.filter((step) => step.listingIndex === listingIndex);
  const executedLineNumbers = new Set(steps.flatMap((step) => step.lineNumbers));
  return htmlLines.map((html, offset) => {
    const lineNumber = firstLineNumber + offset;
    return createLineElement(lineNumber, html, executedLineNumbers.has(lineNumber));
  });
}

/** Return one stage of an expression's evaluation, such as `4 > 2`. A segment is [kind, text]. */
function createStageElement(segments) {
  const stage = createElement("div");
  for (const [kind, text] of segments) {
    const tagName = kind === "skipped" ? "s" : "span";
    stage.append(createElement(tagName, `rb-${kind}`, text));
  }
  return stage;
}

function createVariableElement([name, value, isChanged]) {
  const tagName = isChanged ? "mark" : "span";
  return createElement(tagName, "", `${name} = ${value}`);
}

function formatCallStack(step) {
  const isTruncated = step.depth > step.stack.length;
  const calls = isTruncated ? ["…", ...step.stack] : step.stack;
  return `in ${calls.join(" → ")}`;
}

/** Displays one step of a trace in `root`, which holds VIEWER_HTML. */
class TraceView {
  constructor(root) {
    this.root = root;
    this.status = root.querySelector("[role=status]");
    this.stepSlider = root.querySelector(".rb-step-slider");
    this.listing = root.querySelector(".rb-listing");
    this.stages = root.querySelector(".rb-stages");
    this.stack = root.querySelector(".rb-stack");
    this.variables = root.querySelector(".rb-variables");
    this.log = root.querySelector("[role=log]");

    this.trace = null;
    this.stepIndex = 0;
    this.lineElementsByListing = [];
    this.output = ""; // all that the call printed
    this.outputLengthsByStep = []; // how much of it had been printed after each step
  }

  get steps() {
    return this.trace.steps;
  }

  get currentStep() {
    return this.steps[this.stepIndex];
  }

  addListeners() {
    this.root.querySelector(".rb-back").onclick = () => this.showStep(this.stepIndex - 1);
    this.root.querySelector(".rb-next").onclick = () => this.showStep(this.stepIndex + 1);
    this.root.querySelector(".rb-over").onclick = () => this.stepOver();
    this.root.querySelector(".rb-out").onclick = () => this.stepOut();
    this.stepSlider.oninput = () => this.showStep(this.stepSlider.valueAsNumber - 1);
    this.listing.onclick = (event) => this.handleListingClick(event);
    this.root.onkeydown = (event) => this.handleKeyDown(event);
  }

  /** The first trace opens at its first step. A later one, from a dice slider, at its result. */
  showTrace(trace) {
    const isFirstTrace = this.trace === null;
    this.trace = trace;
    this.root.classList.toggle("rb-no-steps", trace.steps.length === 0);
    if (trace.steps.length === 0) {
      this.status.textContent = trace.ending;
      return;
    }
    this.prepareListings();
    this.prepareOutput();
    this.stepSlider.max = trace.steps.length;
    this.showStep(isFirstTrace ? 0 : trace.steps.length - 1);
  }

  prepareListings() {
    const { listings } = this.trace;
    this.lineElementsByListing = listings.map((_, index) => createLineElements(this.trace, index));
    // The listing keeps the height of the longest function, so that the page does not move.
    const lineCounts = listings.map((listing) => listing.htmlLines.length);
    this.root.style.setProperty("--line-count", Math.max(...lineCounts));
  }

  prepareOutput() {
    this.output = "";
    this.outputLengthsByStep = [];
    for (const step of this.steps) {
      this.output += step.output;
      this.outputLengthsByStep.push(this.output.length);
    }
    this.log.hidden = this.output === "";
  }

  /** Display the step at `index`, or the nearest step if `index` is out of range. */
  showStep(index) {
    if (this.steps.length === 0) return;
    this.stepIndex = Math.max(0, Math.min(index, this.steps.length - 1));
    this.stepSlider.value = this.stepIndex + 1;
    this.drawStatus();
    this.drawListing();
    this.drawStages();
    this.stack.textContent = formatCallStack(this.currentStep);
    this.variables.replaceChildren(...this.currentStep.variables.map(createVariableElement));
    this.drawOutput();
  }

  drawStatus() {
    const stepNumber = this.stepIndex + 1;
    let description = this.currentStep.event || "this line has run";
    if (stepNumber === this.steps.length) description = this.trace.ending;
    this.status.textContent = `Step ${stepNumber} of ${this.steps.length}: ${description}`;
  }

  drawListing() {
    const { listingIndex, lineNumbers } = this.currentStep;
    const lines = this.lineElementsByListing[listingIndex];
    if (this.listing.firstChild !== lines[0]) this.listing.replaceChildren(...lines);
    for (const line of lines) {
      line.classList.toggle("rb-current", lineNumbers.includes(Number(line.dataset.lineNumber)));
    }
    const currentLine = this.listing.querySelector(".rb-current");
    if (currentLine) {
      const spaceAbove = (this.listing.clientHeight - currentLine.offsetHeight) / 2;
      this.listing.scrollTop = currentLine.offsetTop - spaceAbove;
    }
  }

  drawStages() {
    const stages = this.currentStep.stages.map(createStageElement);
    const source = stages[0]?.textContent ?? ""; // the first stage repeats the marked line
    if (source.length > MAX_REPEATED_SOURCE_LENGTH) stages.shift();
    this.stages.replaceChildren(...stages);
  }

  drawOutput() {
    const end = this.outputLengthsByStep[this.stepIndex];
    const start = Math.max(end - MAX_OUTPUT_LENGTH, 0);
    this.log.firstChild.textContent = this.output.slice(start, end);
  }

  /** Return the index of the next step for which `isMatch(step, index)` is true, or -1. */
  findNextStepIndex(isMatch) {
    return this.steps.findIndex((step, index) => index > this.stepIndex && isMatch(step, index));
  }

  /** Display the next step for which `isMatch(step, index)` is true, or else the last step. */
  advanceTo(isMatch) {
    const index = this.findNextStepIndex(isMatch);
    this.showStep(index === -1 ? this.steps.length - 1 : index);
  }

  stepOver() {
    const { depth } = this.currentStep;
    this.advanceTo((step, index) => {
      const startsCall = this.steps[index + 1]?.depth > step.depth;
      return step.depth <= depth && !startsCall;
    });
  }

  stepOut() {
    const { depth } = this.currentStep;
    this.advanceTo((step) => step.depth < depth);
  }

  /** Display the next step that runs the clicked line, or else the first step that ran it. */
  handleListingClick(event) {
    const line = event.target.closest(".rb-executed");
    if (!line) return;
    const lineNumber = Number(line.dataset.lineNumber);
    const { listingIndex } = this.currentStep;
    const runsLine = (step) =>
      step.listingIndex === listingIndex && step.lineNumbers.includes(lineNumber);
    const nextIndex = this.findNextStepIndex(runsLine);
    this.showStep(nextIndex === -1 ? this.steps.findIndex(runsLine) : nextIndex);
  }

  handleKeyDown(event) {
    const hasModifier = event.altKey || event.ctrlKey || event.metaKey;
    if (hasModifier || event.target.matches("input")) return;
    if (event.key === "ArrowLeft") {
      event.preventDefault();
      this.showStep(this.stepIndex - 1);
    } else if (event.key === "ArrowRight") {
      event.preventDefault();
      this.showStep(this.stepIndex + 1);
    }
  }
}

/**
 * Append a viewer to `parent`, and return a function that displays a trace in it.
 * With a `foldTitle`, the viewer is collapsed under that title. `diceSliders` go above it.
 */
function createViewer(parent, foldTitle, diceSliders = null) {
  const root = createElement("div", "rb-viewer");
  root.tabIndex = -1; // a click on any part now focuses the viewer, so it gets the arrow keys
  root.innerHTML = VIEWER_HTML;
  if (diceSliders) root.prepend(diceSliders);

  if (foldTitle) {
    const summary = createElement("summary", "", foldTitle);
    parent.append(createElement("details", "rb-fold", summary, root));
  } else {
    parent.append(root);
  }

  const view = new TraceView(root);
  view.addListeners();
  return (trace) => view.showTrace(trace);
}

/** Return a labelled slider for the die at `index` in the model's `dice`. */
function createDieSlider(model, index) {
  const caption = createElement("span");
  const slider = createElement("input");
  slider.type = "range";
  slider.min = 1;
  slider.max = 6;

  // The slider only changes the model. Both its caption and the kernel's trace follow the model.
  slider.oninput = () => {
    model.set("dice", model.get("dice").with(index, slider.valueAsNumber));
    model.save_changes();
  };
  const draw = () => {
    const name = model.get("parameter_names")[index] ?? `die ${index + 1}`;
    const die = model.get("dice")[index];
    slider.ariaLabel = name;
    slider.value = die;
    caption.replaceChildren(name, " = ", createElement("b", "", die));
  };
  model.on("change:dice change:parameter_names", draw);
  draw();
  return createElement("label", "", caption, slider);
}

/** anywidget calls this for each view. */
function render({ model, el: parent }) {
  const sliders = model.get("dice").map((_, index) => createDieSlider(model, index));
  const trace = JSON.parse(model.get("trace"));
  const showTrace = createViewer(parent, trace.title, createElement("div", "rb-dice", ...sliders));
  showTrace(trace);
  model.on("change:trace", () => showTrace(JSON.parse(model.get("trace"))));
}

export default { render };
