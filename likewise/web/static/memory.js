// The menu leads back to each page as it was left. This lasts as long as the tab.

const REMEMBERED = ["/estimate", "/cases", "/outcomes", "/breakdown", "/evaluate", "/learned", "/query"];
const { subject, within } = document.body.dataset;

// A breakdown may draw on several libraries, so it belongs to none.
const keyOf = (path, owner = subject) => (path === "/breakdown" ? path : `${path} ${owner}`);

// An item's link carries its breakdown, since it may be opened in a tab that has not seen that.
const CARRIED = "#breakdown";
if (location.hash.startsWith(`${CARRIED}?`)) {
  sessionStorage.setItem(keyOf("/breakdown"), location.hash.slice(CARRIED.length));
  history.replaceState(null, "", location.pathname + location.search);
}

export function remember() {
  if (REMEMBERED.includes(location.pathname) && !document.querySelector("[data-refused]")) {
    sessionStorage.setItem(keyOf(location.pathname), location.search);
  }
}

/** The address at which a page was left, but about the cases as they are now read. */
export function addressOfPage(path) {
  const kept = sessionStorage.getItem(keyOf(path));
  if (kept === null) return null;
  const fields = [...new URLSearchParams(kept)].filter(([name]) => name !== "upload" && name !== "library");
  return `${path}?${new URLSearchParams([...new URLSearchParams(within), ...fields])}`.replace(/\?$/, "");
}

export function restoreLinks() {
  for (const link of document.querySelectorAll(".top nav a")) link.href = addressOfPage(link.pathname) ?? link.href;
  for (const link of document.querySelectorAll("a[data-item]")) link.hash = CARRIED + location.search;
}

/** Take the work on an open file along to the library that it becomes. */
export function carryOver(library) {
  for (const path of REMEMBERED) {
    const kept = sessionStorage.getItem(keyOf(path));
    if (kept !== null) sessionStorage.setItem(keyOf(path, library), kept);
  }
}
