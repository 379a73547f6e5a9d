// Shift+Enter scrolls to the next cell before this output exists. Until the user's next action,
// this script keeps the output in view, if its cell or the next cell is the active one.
{
  const output = document.currentScript?.closest(".jp-OutputArea");

  const scrollToOutput = () => {
    const cell = output.closest(".jp-Cell");
    if (!cell?.matches(".jp-mod-active, :has(+ .jp-mod-active)")) return;
    const viewport = output.closest(".jp-WindowedPanel-outer");
    const isTallerThanViewport = output.offsetHeight > viewport?.clientHeight;
    output.scrollIntoView({ block: isTallerThanViewport ? "start" : "nearest" });
  };

  if (output) {
    const observer = new ResizeObserver(scrollToOutput);
    observer.observe(output);
    for (const eventType of ["keydown", "pointerdown", "wheel"]) {
      addEventListener(eventType, () => observer.disconnect(), { capture: true, once: true });
    }
  }
}
