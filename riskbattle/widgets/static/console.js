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
      <button>Exit (-1)</button><button>Start again</button>
    </div>`;
  const [slider, prompt] = el.querySelectorAll("input");
  const [sliderLabel, promptLabel] = el.querySelectorAll("span");
  const buttons = el.querySelectorAll("button");
  const [simulate, stop, exit, restart] = buttons;
  const counts = model.get("view").counts;
  const format = (count) => count.toLocaleString("en-US");
  for (const button of buttons) button.classList.add("jupyter-widgets", "jupyter-button", "widget-button");
  sliderLabel.textContent = `battles: 1 to ${format(counts.at(-1))}`;
  slider.max = counts.length - 1;

  // The slider and the prompt hold the next count, which starts as the last one entered.
  let shownCount;
  const showCount = (count) => {
    shownCount = count;
    slider.value = counts.findLastIndex((roundCount) => roundCount <= count);
    slider.ariaValueText = format(count);
  };
  prompt.value = format(model.get("view").count);

  const submit = (text) => {
    shownCount = undefined; // the reply moves the slider, even if the count is unchanged
    model.send({ action: "submit", text });
  };
  slider.oninput = () => (prompt.value = slider.ariaValueText = format(counts[slider.value]));
  simulate.onclick = () => submit(prompt.value);
  exit.onclick = () => submit("-1");
  stop.onclick = () => model.send({ action: "stop" });
  restart.onclick = () => {
    prompt.value = format(counts[slider.value]);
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
    const view = model.get("view");
    el.querySelector("pre").textContent = view.transcript;
    promptLabel.textContent = view.prompt;
    for (const control of [slider, prompt, simulate, exit]) control.disabled = view.isEnded;
    if (view.count != shownCount) showCount(view.count);
    stop.disabled = !view.isRunning;
    restart.disabled = !view.isEnded;
  };
  model.on("change:view", update);
  update();
}

export default { render };
