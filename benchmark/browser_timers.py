"""JavaScript functions that time an action inside the page, so Playwright's delay is left out.

Each is passed to `Locator.evaluate`, and receives the located control. Each time is in seconds.
"""

# Presses `key` on the control, or clicks it if `key` is null. Returns the time until the new
# picture is decoded.
TIME_NEW_PICTURE = """async (control, key) => {
    const panel = control.closest(".riskbattle");
    const status = panel.querySelector("[role=status]");
    const findImage = () => panel.querySelector("img:not([hidden])");
    const oldImage = findImage();
    const oldUrl = oldImage.src;
    const oldStatus = status.textContent;

    const isNew = image => {
        // One more battle seldom changes a pixel, but its text arrives with its picture.
        if (control.textContent === "One more battle") return status.textContent !== oldStatus;
        return image !== oldImage || image.src !== oldUrl;
    };

    const startTime = performance.now();
    if (key) {
        control.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    } else {
        control.click();
    }
    await new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error("no new picture after 10 seconds")), 10000);
        const observer = new MutationObserver(() => {
            const image = findImage();
            if (!image || !isNew(image)) return;
            observer.disconnect();
            resolve(image.decode());
        });
        observer.observe(panel, { subtree: true, childList: true, attributes: true });
    });
    return (performance.now() - startTime) / 1000;
}"""

# Clicks Next through a trace of 1,000 steps. Returns the time of each click.
TIME_STEPS = """nextButton => {
    const durations = [];
    for (let clickCount = 0; clickCount < 999; clickCount++) {
        const startTime = performance.now();
        nextButton.click();
        document.body.offsetHeight; // reading this forces the browser to lay out the page
        durations.push((performance.now() - startTime) / 1000);
    }
    return durations;
}"""

# Moves a dice slider to its next value. Returns the time until the new trace is displayed.
TIME_DICE_SLIDER = """async slider => {
    const sleep = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
    await sleep(200);
    const status = slider.closest(".rb-viewer").querySelector("[role=status]");
    const oldStatus = status.textContent;

    const startTime = performance.now();
    slider.value = (slider.valueAsNumber % 6) + 1;
    slider.dispatchEvent(new Event("input"));
    while (status.textContent === oldStatus) await sleep(1);
    return (performance.now() - startTime) / 1000;
}"""

# Clicks Play, and waits until no frame has arrived for 2 seconds. Returns the mean time of a frame.
TIME_FRAMES = """async playButton => {
    const sleep = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
    const image = playButton.closest(".riskbattle").querySelector("img");
    const frameTimes = [];
    image.addEventListener("load", () => frameTimes.push(performance.now()));

    playButton.click();
    while (frameTimes.length === 0 || performance.now() - frameTimes.at(-1) < 2000) {
        await sleep(100);
    }
    const totalSeconds = (frameTimes.at(-1) - frameTimes[0]) / 1000;
    return totalSeconds / (frameTimes.length - 1);
}"""

# Clicks Stop. Returns the time until the kernel's reply disables that button.
TIME_STOP = """async stopButton => {
    const sleep = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
    const startTime = performance.now();
    stopButton.click();
    while (!stopButton.disabled) await sleep(1);
    return (performance.now() - startTime) / 1000;
}"""
