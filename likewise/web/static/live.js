// A live form is the one source of its page. The address and the links follow it at once, and the result when the
// server has answered; until then that is marked as out of date. Each finished change is one step for Back.

import { UNREACHABLE, element, fieldsOf, find, on, warning } from "./dom.js";
import { remember, restoreLinks } from "./memory.js";

const PAUSE_IN_TYPING = 250;
const PAUSE_IN_POLLING = 400;

let shown = null; // The address whose answer the page shows; null if it is an earlier one's, beside an error.
let answered = null; // The latest address that was answered at all.
let current = null; // The address of the form as it stands.
let typedIn = null; // The name of the field that the latest step of history is for.
let isAsking = false;
let timer = null;
let preparing = null;
let isLeaving = false;

const form = () => find("#live");
const isOnDemand = () => "onDemand" in form().dataset;
const isRunning = () => new URLSearchParams(location.search).has("run");

function addressOfForm(run = isRunning()) {
  const fields = fieldsOf(form());
  if (run) fields.set("run", 1);
  return `${form().getAttribute("action")}?${fields}`;
}

export function keepLive() {
  if (!form()) return;
  shown = answered = current = addressOfForm();
  mark();
  watchJob();
  const ready = find("[data-ready]")?.dataset.ready;
  preparing = ready && fetch(ready).catch(() => null);
  on("input", "#live [name]", (field, event) => {
    const isTyping = field.matches("textarea, input:not([type=checkbox])") && event.inputType !== "insertReplacementText";
    if (field.name === "quantity") forgetQuantity(field.value);
    changed({ field: isTyping ? field.name : null, pause: isTyping ? PAUSE_IN_TYPING : 0 });
  });
  on("focusout", "#live [name]", () => (typedIn = null));
  on("submit", "#live", async () => {
    answered = null;
    await changed({ run: isOnDemand() });
    if (matchMedia("(max-width: 60rem)").matches) find("#result").scrollIntoView();
  });
  on("click", "#live [data-remove]", (button) => {
    button.closest("[data-entry]").remove();
    changed();
  });
  on("click", "#gist", () => find("#result").scrollIntoView());
  addEventListener("online", ask);
  addEventListener("beforeunload", () => (isLeaving = true));
  addEventListener("popstate", () => load(location.href));
}

/** A quantity is not given when it is estimated, and figures that were set for another mean nothing for it. */
function forgetQuantity(quantity) {
  for (const field of form().elements) {
    if (field.name === `given.${quantity}` || /^(adjust|rate|what_if|anchoring)\./.test(field.name)) field.value = "";
  }
}

/** Take in a change of the form. Typing on in one `field` makes no further step for Back. */
export function changed({ field = null, pause = 0, run = false } = {}) {
  const [before, address] = [current, addressOfForm(run)];
  if (address !== before) {
    history[field && field === typedIn ? "replaceState" : "pushState"](null, "", address);
    current = address;
    find("#refusal").replaceChildren();
  }
  typedIn = field && (field === typedIn || address !== before) ? field : null;
  mark();
  clearTimeout(timer);
  if (isOnDemand() && !run) return undefined;
  if (!pause) return ask();
  timer = setTimeout(ask, pause);
  return undefined;
}

/** The form's fields, and which answer to them the page shows, if it shows one. */
export function fieldsAsSeen() {
  const [fields, seen] = [fieldsOf(form()), find("[data-seen]")?.dataset.seen];
  if (seen && shown === current) fields.set("seen", seen);
  return fields;
}

/** Ask again, since the cases may have changed. */
export function refresh() {
  answered = null;
  return ask();
}

/** Go to an address that the server turns into a form, as one step. */
export async function goTo(address) {
  if (await load(address, { isAStep: true })) find("#result").focus({ preventScroll: true });
}

function mark() {
  const hasAnswer = find("#answer").childElementCount > 0;
  find("#result").toggleAttribute("data-stale", hasAnswer && shown !== current);
  find("#result").setAttribute("aria-busy", answered !== current && !(isOnDemand() && !isRunning()));
  for (const link of document.querySelectorAll("a[data-with-form]")) link.search = fieldsOf(form());
  const [gist, figure] = [find("#gist"), find("#answer .figure")];
  if (gist) {
    const words = find("#trouble .warning")?.textContent ?? (shown === current ? figure?.textContent : figure && "Out of date");
    Object.assign(gist, { hidden: !words, textContent: words ?? "" });
  }
  remember();
  restoreLinks();
}

/** Fetch a page like this one. Where there is none, throw the reason. */
async function fetched(address) {
  let response, text;
  try {
    response = await fetch(address, { headers: { Accept: "text/html" } });
    text = await response.text();
  } catch {
    throw new Error(UNREACHABLE);
  }
  const page = new DOMParser().parseFromString(text, "text/html");
  if (find("#result", page)) return { page, address: response.url };
  if (response.status === 401) throw new Error("You are signed out. Reload the page to sign in; the form stays as it is.");
  throw new Error(find("[role=alert]", page)?.textContent ?? `The server answered with status ${response.status}.`);
}

/** Ask about the form as it stands, one request at a time. An answer about an earlier form is never shown. */
async function ask() {
  if (isAsking || answered === current || (isOnDemand() && !isRunning())) return;
  isAsking = true;
  await preparing; // Otherwise another worker would take the question, and do the same again.
  const address = current;
  try {
    const { page } = await fetched(address);
    if (address === current) take(page);
  } catch (error) {
    if (address === current) find("#trouble").replaceChildren(warning(error.message));
    find("#result").setAttribute("aria-busy", false);
    if (address === current) return;
  } finally {
    isAsking = false;
  }
  await ask();
}

function take(page) {
  const hasFailed = Boolean(find("#trouble .warning", page));
  find("#trouble").replaceChildren(...find("#trouble", page).childNodes);
  // Beside an error the last answer stays, marked, so that the page does not jump while a value is half typed.
  const isKept = hasFailed && !find("#answer", page).childElementCount && Boolean(find("#answer .report"));
  if (!isKept) {
    document.dispatchEvent(new Event("answerleaving"));
    keepingFocus(() => replaceAnswer(page));
    document.dispatchEvent(new Event("answerarrived"));
  }
  keepingFocus(() => replaceParts(page));
  answered = current = addressOfForm();
  shown = isKept ? null : current;
  history.replaceState(null, "", current);
  document.title = page.title;
  find("#announcement").textContent = hasFailed ? "" : (find("#answer header")?.textContent ?? "");
  mark();
  watchJob();
}

function replaceAnswer(page) {
  const answer = find("#answer");
  const opened = [...answer.querySelectorAll("details[open] > summary")].map((each) => each.textContent);
  const scrolled = [...answer.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
  answer.replaceChildren(...find("#answer", page).childNodes);
  for (const each of answer.querySelectorAll("summary")) each.parentNode.open ||= opened.includes(each.textContent);
  answer.querySelectorAll(".scroll").forEach((each, at) => (each.scrollLeft = scrolled[at] ?? 0));
}

const fieldsIn = (part) => [...part.querySelectorAll("[name]")];
const shapeOf = (part) => JSON.stringify([part.dataset.key, fieldsIn(part).map((each) => each.name + (each.type === "hidden" ? `=${each.value}` : ""))]);

/** Replace the parts of the form that are to have other fields, unless that would take away the one being typed in. */
function replaceParts(page) {
  for (const fresh of page.querySelectorAll("#live [data-part]")) {
    const [old, active] = [find(`#live [data-part="${fresh.dataset.part}"]`), document.activeElement];
    if (!old || old === fresh || shapeOf(old) === shapeOf(fresh)) continue;
    const isTypedIn = old.contains(active) && active.name === typedIn;
    if (isTypedIn && !fieldsIn(fresh).some((each) => each.name === active.name)) continue;
    // The server trims what it is sent, and a space may just have been typed.
    if (isTypedIn) fieldsIn(fresh).find((each) => each.name === typedIn).value = active.value;
    keepOpen(old, fresh);
    old.replaceWith(fresh);
    if (fresh.id === "decisions" && !isTypedIn && fieldsIn(fresh).length > fieldsIn(old).length) reveal(fresh);
  }
}

/** Scroll a form that stands beside its result, and not the page, so that a part of it shows. */
function reveal(part) {
  const side = part.closest("aside");
  const beyond = part.getBoundingClientRect().bottom - Math.min(innerHeight, side.getBoundingClientRect().bottom);
  if (beyond > 0) side.scrollBy({ top: beyond + 16, behavior: "smooth" });
}

function keepOpen(old, fresh) {
  for (const each of old.querySelectorAll("details[open][id]")) find(`#${each.id}`, fresh)?.setAttribute("open", "");
}

/** Make a change to the page, and give the focus back to the element that takes the place of the one that had it. */
function keepingFocus(change) {
  const active = document.activeElement;
  const [start, end, wasTypedIn] = [active.selectionStart, active.selectionEnd, typedIn];
  change();
  typedIn = wasTypedIn;
  if (active.isConnected) return;
  const mark = ["name", "data-decide", "aria-label"].find((each) => active.hasAttribute(each));
  const heir = mark && find(`[${mark}="${CSS.escape(active.getAttribute(mark))}"]`);
  (heir || find("#result")).focus({ preventScroll: true });
  if (heir && start != null) heir.setSelectionRange(start, end);
}

/** Show an address with its whole form, as Back does. Returns whether that worked. */
async function load(address, { isAStep = false } = {}) {
  const wanted = (current = address);
  clearTimeout(timer);
  mark();
  try {
    const found = await fetched(address);
    if (current !== wanted) return false;
    keepOpen(form(), find("#live", found.page));
    keepingFocus(() => form().replaceWith(find("#live", found.page)));
    if (isAStep) history.pushState(null, "", found.address);
    if (find("#trouble .warning", found.page)) find("#answer").replaceChildren();
    typedIn = null;
    take(found.page);
    return true;
  } catch (error) {
    if (current !== wanted || isLeaving) return false; // A second Back cuts the first one's request short.
    if (!isAStep) return location.reload(); // Otherwise the address and the form would disagree.
    current = addressOfForm();
    find("#trouble").replaceChildren(warning(error.message));
    mark();
    return false;
  }
}

/** Follow an evaluation that is under way, and show its result when it has one. */
async function watchJob() {
  const box = find("[data-job]");
  while (box?.isConnected) {
    await new Promise((resume) => setTimeout(resume, PAUSE_IN_POLLING));
    const job = await fetch(`/api/evaluations/${box.dataset.job}`).then((each) => each.json(), () => null);
    if (!job || !box.isConnected) continue;
    Object.assign(find("progress", box), { max: job.total, value: job.done });
    if (job.error || job.detail) {
      find("#trouble").replaceChildren(warning(job.error ?? job.detail));
      box.remove();
    } else if (job.result) {
      box.replaceWith(element("p", { textContent: "It is done." }));
      await refresh();
    }
  }
}
