// What every page does: it remembers where its user was, and sends the forms that change something.

import { fieldsOf, find, on } from "./dom.js";
import { keepLive } from "./live.js";
import "./decisions.js";
import { addressOfPage, remember, restoreLinks } from "./memory.js";
import "./sending.js";

remember();
restoreLinks();
keepLive();

on("change", "#library", (menu) => location.assign(`${menu.dataset.path}?${menu.value}`.replace(/\?$/, "")));

// The page is made anew, so only a choice or a finished field may send it.
on("change", "form[data-on-change] select, form[data-on-change][method=post] input", (field) => field.form.requestSubmit());

on("click", "a[data-onto]", (link) => {
  const estimate = fieldsOf(find("#live"));
  estimate.set("library", document.body.dataset.library);
  estimate.set("item", link.dataset.onto);
  const address = new URL(addressOfPage(link.pathname) ?? link.href, location.href);
  address.searchParams.set("add", estimate);
  location.assign(address);
});

// What is folded away belongs on paper too.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll(":is(.pair, .values, .route) details:not([open])")];
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});
