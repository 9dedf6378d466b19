// The user's decisions about an estimate: pins and drops, figures typed into the grid, and starting from a known case.
// Each only adds a field to the live form.

import { element, fieldsOf, find, on } from "./dom.js";
import { changed, goTo } from "./live.js";

const PAUSE_IN_TYPING = 200;

const fieldsOfForm = () => [...find("#live").elements].filter((each) => each.name);
const add = (name, value) => find("#decisions").append(element("input", { type: "hidden", name, value }));

function forget(isMeant) {
  for (const field of fieldsOfForm().filter(isMeant)) (field.closest("[data-entry]") ?? field).remove();
}

/** The case that a button is about: its own, or the one typed beside it. */
function caseOf(named) {
  const field = find("[data-known]");
  if (!named && !field.value.trim()) field.focus();
  return named || field.value.trim();
}

on("click", "[data-choose]", (button) => {
  const [choice, id] = [button.dataset.choose, caseOf(button.dataset.case)];
  if (!id) return;
  if (choice === "case") {
    forget(({ name }) => /^(case$|pin$|drop$|given\.|weight\.|adjust\.)/.test(name));
  } else {
    forget(({ name, value }) => (name === "pin" || name === "drop") && value === id);
    if (choice === "drop") forget(({ name }) => name === `weight.${id}` || name.startsWith(`adjust.${id}:`));
  }
  add(choice, id);
  changed();
});

on("click", "[data-like]", (button) => {
  const [fields, id] = [fieldsOf(find("#live")), caseOf(button.dataset.like)];
  fields.set("like", id);
  if (id) goTo(`/estimate/like?${fields}`);
});

let timer = null;
on("input", "[data-known]", (field) => {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const fields = new URLSearchParams(document.body.dataset.within);
    fields.set("library", document.body.dataset.library);
    fields.set("search", field.value);
    const { cases = [] } = await fetch(`/api/cases?${fields}`).then((each) => each.json(), () => ({}));
    const described = ({ label, values }) => [label, ...Object.values(values).filter((each) => typeof each === "string").slice(0, 3)];
    // A browser offers only what holds the typed text, which may have matched a value that is not shown.
    const options = cases.map((each) => element("option", { value: each.case, label: `${described(each).join(", ")} (${field.value})` }));
    field.list.replaceChildren(...options);
  }, PAUSE_IN_TYPING);
});
on("keydown", "[data-known]", (field, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  find("[data-like='']").click();
});

function decide(name, value) {
  const field = fieldsOfForm().find((each) => each.name === name);
  if (!value) forget((each) => each === field);
  else if (field) field.value = value;
  else add(name, value);
  changed();
}

/** Put a box for typing in the place of a figure. Enter or leaving it takes the value, and Escape does not. */
function edit(figure, halfTyped = []) {
  const { decide: name, hint, label, naming } = figure.dataset;
  const before = naming ? "" : (fieldsOfForm().find((each) => each.name === name)?.value ?? "");
  const amount = element("input", { value: before, placeholder: hint, ariaLabel: label, autocomplete: "off" });
  const rest = naming && element("input", { placeholder: naming, ariaLabel: `${label}: ${naming}`, autocomplete: "off" });
  const box = element("span", { className: "editor" });
  box.append(...(rest ? [rest] : []), amount);
  let isOpen = true;

  function close(isTaken, keepsFocus) {
    if (!isOpen) return;
    isOpen = false;
    figure.hidden = false;
    if (keepsFocus) figure.focus();
    box.remove();
    const value = amount.value.trim();
    if (isTaken && value !== before && (!rest || rest.value.trim())) decide(name + (rest ? rest.value.trim() : ""), value);
  }

  // The answer to the last figure may arrive while the next is being typed, and brings a new grid.
  function moveToTheNewGrid() {
    if (!isOpen) return;
    const typed = [...box.children].map((each) => [each.value, each === document.activeElement]);
    close(false, true);
    const reopen = () => {
      const heir = find(`[data-decide="${CSS.escape(name)}"]`);
      if (heir) edit(heir, typed);
    };
    document.addEventListener("answerarrived", reopen, { once: true });
  }

  document.addEventListener("answerleaving", moveToTheNewGrid, { once: true });
  box.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target === rest) amount.focus();
    else if (key === "Enter" && rest && !rest.value.trim()) rest.focus();
    else if (key === "Enter" || key === "Escape") close(key === "Enter", true);
  });
  box.addEventListener("focusout", (event) => box.contains(event.relatedTarget) || close(true, false));
  figure.after(box);
  figure.hidden = true;
  (rest || amount).select();
  (rest || amount).focus();
  halfTyped.forEach(([value, hasFocus], at) => {
    box.children[at].value = value;
    box.children[at].setSelectionRange(value.length, value.length);
    if (hasFocus) box.children[at].focus();
  });
}

on("click", "[data-decide]", (figure) => edit(figure));
on("keydown", "[data-decide]", (figure, event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  edit(figure);
});
