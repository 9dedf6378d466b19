// The few things that all the scripts need of a page.

export const find = (selector, within = document) => within.querySelector(selector);

export const UNREACHABLE = "The server cannot be reached. Check the connection, and try again.";

/** Handle an event on every element that fits a selector, even those that a page gains later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (!element) return;
    if (type === "click" || type === "submit") event.preventDefault();
    handle(element, event);
  });
}

export function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

export function warning(message) {
  const made = element("p", { className: "warning", textContent: message });
  made.setAttribute("role", "alert");
  return made;
}

/** The fields of a form that are filled in. */
export function fieldsOf(form) {
  const pairs = [...new FormData(form)].filter(([, value]) => typeof value === "string" && value.trim());
  return new URLSearchParams(pairs);
}
