// Displays a trace that Python recorded. Stepping needs no kernel, so exported pages use this too.

const MAX_REPEATED_LENGTH = 48;
const MAX_OUTPUT_LENGTH = 4000;

function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const createSpans = (segments) => segments.map(([kind, text]) =>
  createElement(kind == "skipped" ? "s" : "span", `rb-${kind}`, text));

function createListing({ first, lines }, executedLines) {
  return lines.map((html, offset) => {
    const code = Object.assign(createElement("code"), { innerHTML: html });
    // A wrapped line continues below its own indentation.
    code.style.setProperty("--indent", `${code.textContent.search(/\S|$/) + 4}ch`);
    const row = createElement("div", "rb-line", createElement("span", "rb-line-number", first + offset), code);
    row.dataset.line = first + offset;
    if (row.classList.toggle("rb-executed", executedLines.has(first + offset)))
      row.title = "Go to the next time this line runs";
    return row;
  });
}

// The model's `dice` is the one state: the sliders are drawn from it, and so is the kernel's trace.
function createDiceSliders(model) {
  const labels = model.get("dice").map((_, index) => {
    const slider = Object.assign(createElement("input"), { type: "range", min: 1, max: 6 });
    const text = createElement("span");
    slider.oninput = () => {
      model.set("dice", model.get("dice").with(index, slider.valueAsNumber));
      model.save_changes();
    };
    const draw = () => {
      slider.ariaLabel = model.get("parameters")[index] ?? `die ${index + 1}`;
      slider.value = model.get("dice")[index];
      text.replaceChildren(slider.ariaLabel, " = ", createElement("b", "", slider.value));
    };
    model.on("change:dice change:parameters", draw);
    draw();
    return createElement("label", "", text, slider);
  });
  return createElement("div", "rb-dice", ...labels);
}

// Returns a function that displays a trace. Each trace after the first opens on its last step.
function createViewer(parent, title, diceSliders = "") {
  const root = createElement("div", "rb-viewer");
  root.tabIndex = -1;
  root.innerHTML = `
    <div class="rb-controls">
      <button>◀ Back</button><button class="rb-primary" title="The next step, into any call">Next ▶</button>
      <button title="The next step in this function, past any call">Step over</button>
      <button title="Back to the caller">Step out</button><input type="range" min="1" aria-label="step">
    </div>
    <div role="status"></div><div class="rb-listing"></div>
    <div class="rb-state"><div class="rb-stages"></div><div><div class="rb-stack"></div><div class="rb-variables"></div></div></div>
    <div role="log" aria-label="printed"><pre></pre></div>`;
  root.prepend(diceSliders);
  parent.append(title ? createElement("details", "rb-fold", createElement("summary", "", title), root) : root);
  const find = (selector) => root.querySelector(selector);
  const [back, next, over, out] = root.querySelectorAll("button");
  const [slider, code, log] = [find("[aria-label=step]"), find(".rb-listing"), find("[role=log]")];
  let trace, steps, index, listings, output, outputEnds;

  function showStep(target) {
    index = Math.max(0, Math.min(target, steps.length - 1));
    const step = steps[index];
    const event = index == steps.length - 1 ? trace.ending : step.event || "this line has run";
    find("[role=status]").textContent = `Step ${index + 1} of ${steps.length}: ${event}`;
    slider.value = index + 1;

    const rows = listings[step.listing];
    if (code.firstChild != rows[0]) code.replaceChildren(...rows);
    for (const row of rows) row.classList.toggle("rb-current", step.lines.includes(+row.dataset.line));
    const current = code.querySelector(".rb-current");
    if (current) code.scrollTop = current.offsetTop - (code.clientHeight - current.offsetHeight) / 2;

    const stages = step.stages.map((stage) => createElement("div", "", ...createSpans(stage)));
    if (stages[0]?.textContent.length > MAX_REPEATED_LENGTH) stages.shift(); // it is the marked line
    find(".rb-stages").replaceChildren(...stages);
    find(".rb-stack").textContent = `in ${step.depth > step.stack.length ? "… → " : ""}${step.stack.join(" → ")}`;
    find(".rb-variables").replaceChildren(...step.variables.map(([name, value, isChanged]) =>
      createElement(isChanged ? "mark" : "span", "", `${name} = ${value}`)));
    log.firstChild.textContent = output.slice(Math.max(outputEnds[index] - MAX_OUTPUT_LENGTH, 0), outputEnds[index]);
  }

  function advanceTo(isMatch) {
    const target = steps.findIndex((step, position) => position > index && isMatch(step, position));
    showStep(target < 0 ? steps.length - 1 : target);
  }

  back.onclick = () => showStep(index - 1);
  next.onclick = () => showStep(index + 1);
  const isCalling = (position) => steps[position + 1]?.depth > steps[position].depth;
  over.onclick = () => advanceTo((step, position) => step.depth <= steps[index].depth && !isCalling(position));
  out.onclick = () => advanceTo((step) => step.depth < steps[index].depth);
  slider.oninput = () => showStep(slider.value - 1);
  code.onclick = (event) => {
    const line = +event.target.closest(".rb-executed")?.dataset.line;
    const isOnLine = (step) => step.listing == steps[index].listing && step.lines.includes(line);
    const later = steps.findIndex((step, position) => position > index && isOnLine(step));
    if (line) showStep(later < 0 ? steps.findIndex(isOnLine) : later);
  };
  root.onkeydown = (event) => {
    const button = { ArrowLeft: back, ArrowRight: next }[event.key];
    if (!button || event.target.matches("input") || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    button.click();
  };

  return (newTrace) => {
    const isUpdate = Boolean(trace);
    trace = newTrace;
    steps = trace.steps;
    for (const part of [".rb-controls", ".rb-listing", ".rb-state"]) find(part).hidden = !steps.length;
    listings = trace.listings.map((listing, number) =>
      createListing(listing, new Set(steps.flatMap((step) => (step.listing == number ? step.lines : [])))));
    output = "";
    outputEnds = steps.map((step) => (output += step.output).length);
    log.hidden = !output;
    slider.max = steps.length;
    // The listing keeps its height inside a shorter function, so that the page does not jump.
    root.style.setProperty("--lines", Math.max(...listings.map((rows) => rows.length)));
    if (steps.length) showStep(isUpdate ? steps.length - 1 : 0);
    else find("[role=status]").textContent = trace.ending;
  };
}

function render({ model, el }) {
  const readTrace = () => JSON.parse(model.get("trace"));
  const showTrace = createViewer(el, readTrace().title, createDiceSliders(model));
  model.on("change:trace", () => showTrace(readTrace()));
  showTrace(readTrace());
}

export default { render };
