// The transcript and controls of SentinelLoop, from the Console model in sentinel_loop.py.
// Each submission carries its own text, so the kernel never reads a stale value of the prompt.

const CONSOLE_HTML = `
  <label><span class="rb-slider-label"></span><input class="rb-slider" type="range" min="0"></label>
  <div class="rb-terminal">
    <div role="log" aria-label="transcript" tabindex="-1"><pre></pre></div>
    <label>
      <span class="rb-prompt-label"></span>
      <input class="rb-prompt" autocomplete="off" spellcheck="false">
    </label>
  </div>
  <div class="rb-buttons">
    <button class="rb-simulate mod-primary">Simulate</button>
    <button class="rb-stop">Stop</button>
    <button class="rb-exit">Exit (-1)</button>
    <button class="rb-restart">Start again</button>
  </div>`;

function formatCount(count) {
  return count.toLocaleString("en-US");
}

/** One view of the console. The slider and the prompt hold the next count to submit. */
class ConsoleView {
  constructor(model, root) {
    this.model = model;
    this.root = root;
    this.sliderCounts = model.get("view").sliderCounts;
    // The kernel's count that the slider was last moved to. Until it changes, the user has control.
    this.displayedCount = null;

    this.slider = root.querySelector(".rb-slider");
    this.prompt = root.querySelector(".rb-prompt");
    this.simulateButton = root.querySelector(".rb-simulate");
    this.stopButton = root.querySelector(".rb-stop");
    this.exitButton = root.querySelector(".rb-exit");
    this.restartButton = root.querySelector(".rb-restart");
  }

  initializeControls() {
    for (const button of this.root.querySelectorAll("button")) {
      button.classList.add("jupyter-widgets", "jupyter-button", "widget-button");
    }
    const maxCount = formatCount(this.sliderCounts.at(-1));
    this.root.querySelector(".rb-slider-label").textContent = `battles: 1 to ${maxCount}`;
    this.slider.max = this.sliderCounts.length - 1;
    this.prompt.value = formatCount(this.model.get("view").battleCount);
  }

  addListeners() {
    this.model.on("change:view", () => this.draw());
    this.slider.oninput = () => this.handleSliderInput();
    this.prompt.onfocus = () => this.prompt.select(); // so that typing replaces the last count
    this.prompt.onkeydown = (event) => this.handlePromptKeyDown(event);
    this.root.querySelector(".rb-terminal").onclick = (event) => this.handleTerminalClick(event);
    this.simulateButton.onclick = () => this.submit(this.prompt.value);
    this.stopButton.onclick = () => this.model.send({ action: "stop" });
    this.exitButton.onclick = () => this.submit("-1");
    this.restartButton.onclick = () => this.restart();
  }

  draw() {
    const view = this.model.get("view");
    this.root.querySelector("pre").textContent = view.transcript;
    this.root.querySelector(".rb-prompt-label").textContent = view.prompt;
    for (const control of [this.slider, this.prompt, this.simulateButton, this.exitButton]) {
      control.disabled = view.isEnded;
    }
    this.stopButton.disabled = !view.isRunning;
    this.restartButton.disabled = !view.isEnded;
    if (view.battleCount !== this.displayedCount) this.moveSlider(view.battleCount);
  }

  moveSlider(battleCount) {
    this.displayedCount = battleCount;
    this.slider.value = this.sliderCounts.findLastIndex((count) => count <= battleCount);
    this.slider.ariaValueText = formatCount(battleCount);
  }

  formatSliderCount() {
    return formatCount(this.sliderCounts[this.slider.valueAsNumber]);
  }

  submit(text) {
    this.displayedCount = null; // so that the reply moves the slider, even to the same count
    this.model.send({ action: "submit", text });
  }

  restart() {
    this.prompt.value = this.formatSliderCount();
    this.model.send({ action: "restart" });
  }

  handleSliderInput() {
    this.prompt.value = this.formatSliderCount();
    this.slider.ariaValueText = this.prompt.value;
  }

  handlePromptKeyDown(event) {
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (event.key !== "Enter" || hasModifier) return;
    event.preventDefault();
    this.submit(this.prompt.value);
    this.prompt.select();
  }

  handleTerminalClick(event) {
    const isSelectingTranscript = event.target !== this.prompt && String(getSelection()) !== "";
    if (isSelectingTranscript) return;
    this.prompt.focus();
    setTimeout(() => this.prompt.select()); // after the browser has placed the text cursor
  }
}

/** anywidget calls this for each view. */
function render({ model, el: root }) {
  root.classList.add("rb-console");
  root.innerHTML = CONSOLE_HTML;
  const view = new ConsoleView(model, root);
  view.initializeControls();
  view.addListeners();
  view.draw();
}

export default { render };
