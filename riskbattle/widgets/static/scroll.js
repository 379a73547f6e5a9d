// Shift+Enter scrolls to the next cell before this output exists. Until the user's next action,
// keep the output in view if its cell, or the next one, is the active cell.
(output => {
  if (!output) return;
  const observer = new ResizeObserver(() => {
    if (!output.closest(".jp-Cell")?.matches(".jp-mod-active, :has(+ .jp-mod-active)")) return;
    const isTall = output.offsetHeight > output.closest(".jp-WindowedPanel-outer")?.clientHeight;
    output.scrollIntoView({ block: isTall ? "start" : "nearest" });
  });
  observer.observe(output);
  for (const type of ["keydown", "pointerdown", "wheel"])
    addEventListener(type, () => observer.disconnect(), { capture: true, once: true });
})(document.currentScript?.closest(".jp-OutputArea"));
