"use strict";

const find = (selector) => document.querySelector(selector);

function complain(message) {
  find("#problem").textContent = message;
  find("#problem").hidden = false;
  find("#problem").scrollIntoView({ block: "nearest" });
}

async function call(method, address, body) {
  const json = body !== undefined && !(body instanceof File);
  const options = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(address, { method, ...options });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

function on(type, selector, handle) {
  document.addEventListener(type, async (event) => {
    const element = event.target.closest?.(selector);
    if (!element) return;
    if (type === "click" || type === "submit") event.preventDefault();
    find("#problem").hidden = true;
    try {
      await handle(element);
    } catch (error) {
      complain(error.message);
    }
  });
}

const filledIn = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));

// The page's library, where there are several.
const within = () => (find("#library") ? filledIn(find("#library")) : {});
on("change", "#library", (form) => form.submit());

// One request at a time; whatever is wanted when it returns goes next.
let wanted = null;
async function show(address) {
  const busy = wanted !== null;
  wanted = address;
  if (busy) return;
  find("#result").setAttribute("aria-busy", "true");
  try {
    let text;
    do {
      address = wanted;
      text = await (await fetch(address)).text();
    } while (address !== wanted);
    const page = new DOMParser().parseFromString(text, "text/html");
    if (!page.querySelector("#result")) throw new Error(page.querySelector(".warning:not([hidden])")?.textContent ?? text);
    for (const part of ["#result", "#choices"]) find(part).replaceChildren(...page.querySelector(part).childNodes);
    // Only when the strategy changes, so that a field is not replaced while it is typed in.
    const settings = page.querySelector("#settings");
    if (settings.dataset.strategy !== find("#settings").dataset.strategy) find("#settings").replaceWith(settings);
    find("#announcement").textContent = find("#result header")?.textContent ?? "";
    history.replaceState(null, "", address);
  } finally {
    wanted = null;
    find("#result").removeAttribute("aria-busy");
  }
}

const addressOf = (form) => `/estimate?${new URLSearchParams(new FormData(form))}`;
const ask = (form) => show(addressOf(form));
// An emptied field asks another question, which takes a new model; while typing it is only on the way to a value.
on("input", "#question input", (field) => field.value && ask(field.form));
// Leaving a field reports a change that is already shown. To draw it again would take away the link being pressed.
on("change", "#question", (form) => addressOf(form) !== (wanted ?? location.pathname + location.search) && ask(form));
on("submit", "#question", async (form) => {
  await ask(form);
  find("#result").focus();
});
on("click", "a[data-live]", async (link) => {
  await show(link.href);
  find("#result").focus({ preventScroll: true });
});

async function upload(form) {
  const { file, ignore = "", ...options } = filledIn(form);
  const parameters = new URLSearchParams({ name: file.name, ...options });
  for (const name of ignore.split(",")) if (name.trim()) parameters.append("ignore", name.trim());
  await call("PUT", `/api/source?${parameters}`, file);
  location.assign("/");
}
on("submit", "#upload", upload);
if (find("#upload")) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    find("#upload").elements.file.files = event.dataTransfer.files;
    find("#upload").requestSubmit();
  });
}
on("click", "[data-example]", async (button) => {
  await call("PUT", `/api/example/${button.dataset.example}`);
  location.assign("/");
});

on("submit", "#evaluation", async (form) => {
  const trial = filledIn(form);
  const { id } = await call("POST", "/api/evaluations", trial);
  const bar = find("progress");
  let job = {};
  while (!job.result && !job.error) {
    job = await call("GET", `/api/evaluations/${id}`);
    Object.assign(bar, { hidden: Boolean(job.error), max: job.total, value: job.done });
    await new Promise((resume) => setTimeout(resume, 200));
  }
  if (job.error) throw new Error(job.error);
  location.assign(`/evaluate?${new URLSearchParams({ ...within(), quantity: trial.quantity, job: id })}`);
});

on("click", "[data-save]", async (button) => {
  await call("POST", "/api/estimates", JSON.parse(button.dataset.save));
  location.assign(`/outcomes?${new URLSearchParams(within())}`.replace(/\?$/, ""));
});
on("submit", "form.outcome", async (form) => {
  const { warnings } = await call("POST", "/api/outcomes", filledIn(form));
  if (warnings) alert(warnings.join("\n"));
  location.reload();
});
on("submit", "form.withdrawal", async (form) => {
  await call("POST", "/api/outcomes/withdraw", filledIn(form));
  location.reload();
});
