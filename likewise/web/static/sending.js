// Forms that change something, and files. A refusal is shown inside the form, so that nothing typed is lost.

import { UNREACHABLE, element, fieldsOf, find, on, warning } from "./dom.js";
import { fieldsAsSeen, refresh } from "./live.js";
import { carryOver } from "./memory.js";

/** A form's address, with its own fields and, if it is about the live form, with those too. */
function addressOf(form, action) {
  const address = new URL(action, location.href);
  const live = "withForm" in form.dataset ? fieldsAsSeen() : [];
  for (const [name, value] of [...live, ...fieldsOf(form)]) address.searchParams.append(name, value);
  return address;
}

/** Send a form once, however often it is pressed, and go where the answer says. */
async function send(form, address, body, method = "POST") {
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", true);
  const isOfTheAnswer = Boolean(form.closest("#answer"));
  document.querySelectorAll(".refusal").forEach((each) => each.remove());
  let isLeaving = false;
  try {
    const response = await fetch(address, { method, body, headers: { Accept: "application/json" } }).catch(() => Promise.reject(new Error(UNREACHABLE)));
    if (response.headers.has("Content-Disposition")) return await save(response);
    const answer = await response.json().catch(() => ({ detail: `The server answered with status ${response.status}.` }));
    if (answer.doubt) return doubt(form, address, answer.doubt);
    if (!response.ok) throw new Error(answer.detail);
    if (form.dataset.becomes) carryOver(form.dataset.becomes);
    isLeaving = true;
    sessionStorage.setItem("scrolled", `${location.pathname} ${scrollY}`);
    location.assign(answer.next);
  } catch (error) {
    complain(isOfTheAnswer ? null : form, error.message);
    if (isOfTheAnswer) refresh();
  } finally {
    if (!isLeaving) form.removeAttribute("aria-busy");
  }
}

/** Show a message beside its form; or without one above the answer, where it outlasts a new answer. */
function complain(form, message) {
  const note = warning(message);
  note.classList.add("refusal");
  if (!form) find("#refusal").append(note);
  else if (form.matches("[data-on-change]")) form.before(note);
  else form.after(note);
  note.scrollIntoView({ block: "nearest" });
  return note;
}

/** Ask before taking what looks like a slip. The question goes when the form changes. */
function doubt(form, address, reason) {
  const [note, button] = [complain(form, `${reason} `), element("button", { className: "quiet", textContent: "Record it anyway" })];
  button.addEventListener("click", () => send(form, `${address}&sure=1`));
  form.addEventListener("input", () => note.remove(), { once: true });
  note.append(button);
}

async function save(response) {
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const link = element("a", { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

on("submit", "form[method=post]", (form) => {
  if (!form.dataset.confirm || confirm(form.dataset.confirm)) send(form, addressOf(form, form.getAttribute("action")));
});

on("click", "a[data-with-form]", (link) => send(link, `${link.pathname}?${fieldsAsSeen()}`, undefined, "GET"));

// A key is a secret, so it stays out of addresses and logs.
on("submit", "form[data-key-form]", (form) => send(form, "/library/key", form.elements.key.value));

async function upload(form, file) {
  const address = addressOf(form, form.dataset.upload);
  address.searchParams.set("name", file.name);
  await send(form, address, file);
  form.reset();
}

on("change", "form[data-upload] [type=file]", (field) => field.files[0] && upload(field.form, field.files[0]));
if (find(".drop")) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files[0]) upload(find(".drop").closest("form"), event.dataTransfer.files[0]);
  });
}

// A change that leads back to its own page leaves the user where they were on it.
const [path, height] = (sessionStorage.getItem("scrolled") ?? "").split(" ");
sessionStorage.removeItem("scrolled");
if (path === location.pathname) scrollTo(0, Number(height));
// A page that Back brings out of the browser's memory may still be waiting for the answer that led away from it.
addEventListener("pageshow", (event) => event.persisted && location.reload());
