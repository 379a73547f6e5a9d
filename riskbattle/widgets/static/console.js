// A terminal in a widget. Each submission carries its own text, so the kernel never reads a stale one.

function render({ model, el }) {
  el.classList.add("rb-console");
  el.innerHTML = `
    <label><span></span><input type="range" min="0"></label>
    <div class="rb-terminal">
      <div role="log" aria-label="transcript" tabindex="-1"><pre></pre></div>
      <label><span></span><input class="rb-prompt" autocomplete="off" spellcheck="false"></label>
    </div>
    <div class="rb-buttons">
      <button class="mod-primary">Simulate</button><button>Stop</button>
      <button>Exit (-1)</button><button>Start again</button><span aria-live="polite"></span>
    </div>`;
  const [slider, prompt] = el.querySelectorAll("input");
  const [sliderLabel, promptLabel, progress] = el.querySelectorAll("span");
  const buttons = el.querySelectorAll("button");
  const [simulate, stop, exit, restart] = buttons;
  const counts = model.get("counts");
  for (const button of buttons) button.classList.add("jupyter-widgets", "jupyter-button", "widget-button");
  sliderLabel.textContent = `battles: 1 to ${counts.at(-1)}`;
  slider.max = counts.length - 1;
  prompt.value = model.get("initial_text");

  const submit = (text) => model.send({ action: "submit", text });
  slider.oninput = () => (prompt.value = slider.ariaValueText = counts[slider.value]);
  simulate.onclick = () => submit(prompt.value);
  exit.onclick = () => submit("-1");
  stop.onclick = () => model.send({ action: "stop" });
  restart.onclick = () => {
    prompt.value = counts[slider.value];
    model.send({ action: "restart" });
  };
  prompt.onfocus = () => prompt.select(); // so that typing replaces the last count
  prompt.onkeydown = (event) => {
    if (event.key != "Enter" || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    submit(prompt.value);
    prompt.select();
  };
  el.querySelector(".rb-terminal").onclick = (event) => {
    const isCopying = event.target != prompt && String(getSelection());
    if (isCopying) return;
    prompt.focus();
    setTimeout(() => prompt.select()); // after the browser has placed the caret
  };

  const update = () => {
    const state = model.get("state");
    el.querySelector("pre").textContent = model.get("transcript");
    promptLabel.textContent = model.get("prompt");
    progress.textContent = model.get("progress");
    for (const control of [slider, prompt, simulate, exit]) control.disabled = state == "ended";
    stop.disabled = state != "running";
    restart.disabled = state != "ended";
  };
  const moveSlider = () => (slider.value = model.get("count_index"));
  for (const name of ["state", "transcript", "prompt", "progress"]) model.on(`change:${name}`, update);
  model.on("change:count_index", moveSlider);
  update();
  moveSlider();
}

export default { render };
