// Keeps the plan in step with the form. The page is never reloaded, so the files that were chosen stay chosen.

const form = document.getElementById("draft");
const slider = document.getElementById("target-slider");
const target = form.elements.target_error;
const TARGETS = [20, 15, 10, 8, 6, 5, 4, 3, 2, 1.5, 1, 0.5, 0.2, 0.1];
const PAUSE_MILLISECONDS = 500;

let edits = 0;
let pause;

/** Put a fresh region in place of the old one, keeping what was typed or chosen there meanwhile. */
function replaceRegion(region, fresh) {
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  for (const old of region.querySelectorAll("input[id]")) {
    const input = fresh.querySelector(`#${CSS.escape(old.id)}`);
    if (input?.type === "radio") input.checked = old.checked;
    else if (input?.type === "text") input.value = old.value;
  }
  region.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus();
}

function showFaults(page, place) {
  // An error page has no regions, only its message.
  const faults = page.getElementById("faults") ?? page.querySelector("main");
  document.getElementById(place).replaceChildren(...faults.children);
  for (const field of form.querySelectorAll(".field [id]")) {
    field.ariaInvalid = page.getElementById(field.id)?.getAttribute("aria-invalid") ?? null;
  }
}

/** Returns whether there is a plan, for the form as it still stands. */
async function showPlan(withForecast) {
  const asOf = edits;
  const body = new FormData(form);
  if (body.has("seen_count")) body.delete("items_file");
  if (withForecast) body.set("forecast", "yes");
  const { page, ok } = await fetchPage("/plan", { method: "POST", body });
  if (asOf !== edits) return false;
  form.ariaBusy = null;
  showFaults(page, "faults");
  // After a slip the last plan stays, and with it the rewordings.
  for (const region of form.querySelectorAll(ok ? "[data-planned]" : "#items-seen")) {
    const fresh = page.getElementById(region.id);
    if (fresh) replaceRegion(region, fresh);
  }
  return ok;
}

/** Runs `work` for the latest edit, one request at a time, so that dragging the slider queues up nothing. */
function forLatestEdit(work) {
  let isRunning = false;
  let wanted;
  return async () => {
    wanted = edits;
    if (isRunning) return;
    isRunning = true;
    try {
      for (let done; done !== wanted; ) {
        done = wanted;
        if (done === edits) await work();
      }
    } catch {
      toast("The service cannot be reached.");
    }
    isRunning = false;
  };
}

// The forecast is slower, and must not hold up the next plan.
const forecast = forLatestEdit(() => showPlan(true));
const plan = forLatestEdit(async () => {
  if (await showPlan(false)) forecast();
});

function planSoon() {
  edits += 1;
  form.ariaBusy = "true";
  clearTimeout(pause);
  pause = setTimeout(plan, PAUSE_MILLISECONDS);
}

async function launch(button) {
  button.disabled = true;
  try {
    const { page } = await fetchPage("/plan/launch", { method: "POST", body: new FormData(form) });
    showFaults(page, "launch-faults");
  } catch {
    toast("The service cannot be reached. Launch again: the job will not be made twice.");
  }
  button.disabled = false;
}

function placeSlider() {
  const nearest = TARGETS.findIndex((percent) => percent <= target.valueAsNumber);
  slider.value = nearest < 0 ? TARGETS.length - 1 : nearest;
  slider.ariaValueText = `${target.value}%`;
}

form.addEventListener("input", ({ target: field }) => {
  if (field === slider) target.value = TARGETS[slider.value];
  if (field === slider || field === target) placeSlider();
  if (field.name.startsWith("item")) document.getElementById("items-seen").replaceChildren();
  if (field.matches(".wording li:first-child input")) document.getElementById("shown-question").textContent = field.value;
  // Typing takes the place of a file, which a browser has no button to take back.
  const rival = { classes: "taxonomy_file", items: "items_file" }[field.name];
  if (rival) form.elements[rival].value = "";
  const hasClasses = /[\n,]\s*\S/.test(form.elements.classes.value.trim()) || form.elements.taxonomy_file.value;
  if ((hasClasses || edits) && !field.matches("[data-unplanned], [data-unplanned] *")) planSoon();
});

form.addEventListener("click", (event) => {
  if (event.target.id !== "try-example") return;
  const { classes } = form.elements;
  classes.value = classes.placeholder;
  classes.dispatchEvent(new Event("input", { bubbles: true }));
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter?.id === "launch") launch(event.submitter);
  else planSoon();
});

slider.max = TARGETS.length - 1;
slider.hidden = false;
placeSlider();
