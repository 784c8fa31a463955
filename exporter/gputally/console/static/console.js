// Every page works without this file. It adds live refresh, and changes a view in place.
const root = document.documentElement;
root.classList.add("scripted");
try {
  root.dataset.theme = localStorage.getItem("gputally-theme") ?? "";
} catch {} // storage can be switched off

const release = new URL(document.currentScript.src).search;
const byId = (id) => document.getElementById(id);
const LATE_MS = 8_000;
const GIVE_UP_MS = 30_000;
const LATER_REFRESH_MS = 60_000;
const LATER_GIVE_UP_MS = 180_000;
const TYPING_PAUSE_MS = 250;
const laterRequests = new WeakMap();
let loading = null; // the AbortController of the request that is under way
let loadedAt = Date.now();
let shownAddress = new URL(location.href); // that of what is on the screen, which lags behind
let typedInto = null; // the field whose search made the newest entry in the browser's history
let typing = null; // the field whose text is not in the address yet
let refreshTimer, typingTimer;

// Makes `old` equal to `fresh` by the least change, so focus, scroll and open menus stay.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  // What another request or a script has put into these is not in `fresh`.
  if (old.matches("[data-later], [data-drawn]") && fresh.matches("[data-later], [data-drawn]")) {
    return void Object.assign(old.dataset, fresh.dataset);
  }
  if (old.matches("details[open]")) fresh.open = true;
  const isBeingFilledIn = old === document.activeElement || old === typing || old.matches("details[open] label > *");
  if (old.matches("input, select, textarea") && isBeingFilledIn) return;
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const value = fresh.value;
  morphChildren(old, fresh);
  if (old.matches("input, select, textarea")) old.value = value;
}

function morphChildren(old, fresh) {
  let place = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = child.id ? [...old.children].find((element) => element.id === child.id) : place;
    if (match && match.nodeName === child.nodeName && (match.id || "") === (child.id || "")) {
      while (place !== match) place = removeAndAdvance(place);
      morph(match, child);
      place = match.nextSibling;
    } else {
      old.insertBefore(child, place);
    }
  }
  while (place) place = removeAndAdvance(place);
}

function removeAndAdvance(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

async function load() {
  loading?.abort();
  const request = (loading = new AbortController());
  clearTimeout(refreshTimer);
  // A page that does not refresh, such as a report, can rightly take minutes.
  const timers = !refreshSeconds() ? [] : [
    setTimeout(() => (byId("offline").hidden = false), LATE_MS),
    setTimeout(() => request.abort(), GIVE_UP_MS),
  ];
  const address = new URL(location.href);
  const page = await fetchPage(address, request.signal);
  timers.forEach(clearTimeout);
  if (request !== loading) return;
  loading = null;
  const fresh = page?.getElementById("live");
  byId("offline").hidden = Boolean(fresh);
  byId("live").removeAttribute("aria-busy");
  if (fresh) {
    morph(byId("live"), fresh);
    document.title = page.title;
    loadedAt = Date.now();
    shownAddress = address;
    byId("paused").hidden = true;
    changed();
  }
  schedule();
}

function changed() {
  document.querySelectorAll("[data-later]").forEach(loadLater);
  redraw();
}

// The scripts that draw on canvases listen for this.
function redraw() {
  if (document.querySelector("[data-chart]")) import(`./charts.js${release}`);
  dispatchEvent(new Event("gputally:changed"));
}

// A part that waits for Prometheus is a page of its own, so that it holds up nothing else.
async function loadLater(part) {
  const address = part.dataset.later;
  const last = laterRequests.get(part);
  const same = last?.address === address;
  if (same && !(Date.now() - last.endedAt >= LATER_REFRESH_MS)) return;
  last?.abort();
  const request = Object.assign(new AbortController(), { address });
  laterRequests.set(part, request);
  if (!same) part.setAttribute("aria-busy", "true");
  const timer = setTimeout(() => request.abort(), LATER_GIVE_UP_MS);
  const fresh = (await fetchPage(address, request.signal))?.getElementById("later");
  clearTimeout(timer);
  if (laterRequests.get(part) !== request) return;
  request.endedAt = Date.now();
  part.removeAttribute("aria-busy");
  morphChildren(part, fresh ?? byId("unanswered").content.cloneNode(true));
  redraw();
}

async function fetchPage(address, signal) {
  try {
    const reply = await fetch(address, { signal });
    return new DOMParser().parseFromString(await reply.text(), "text/html");
  } catch {
    return null;
  }
}

const refreshSeconds = () => Number(byId("live").dataset.refresh);

function schedule() {
  clearTimeout(refreshTimer);
  if (refreshSeconds()) refreshTimer = setTimeout(refresh, refreshSeconds() * 1000);
}

function refresh() {
  if (loading || !refreshSeconds()) return;
  // Text that someone has selected would change under them.
  const selecting = !getSelection().isCollapsed;
  byId("paused").hidden = !selecting;
  if (selecting || document.hidden) schedule();
  else load();
}

function go(address, replace = false) {
  typedInto = null;
  if (address.href !== location.href) history[replace ? "replaceState" : "pushState"](null, "", address);
  byId("live").setAttribute("aria-busy", "true");
  load();
}

// A link was drawn for the address on the screen. Only what it changes there is carried over to the
// newest address, so that it does not undo a choice whose page has yet to arrive.
function follow(link) {
  const wanted = new URL(link.href).searchParams;
  const part = link.closest("[data-later]"); // Its links were drawn for an address of its own.
  const shown = (part ? new URL(part.dataset.later, location.href) : shownAddress).searchParams;
  const address = new URL(location.href);
  if (link.dataset.toggles) {
    const { parameter, hidden } = link.closest("details").dataset;
    const columns = new Set((address.searchParams.get(parameter) ?? hidden).split(",").filter(Boolean));
    if (!columns.delete(link.dataset.toggles)) columns.add(link.dataset.toggles);
    address.searchParams.set(parameter, [...columns].sort());
  } else {
    for (const name of new Set([...wanted.keys(), ...shown.keys()])) {
      if (!wanted.has(name)) address.searchParams.delete(name);
      else if (wanted.get(name) !== shown.get(name)) address.searchParams.set(name, wanted.get(name));
    }
  }
  go(address);
}

function submit(form) {
  const kept = ([name, value]) => value || form.elements[name].type === "hidden";
  const query = new URLSearchParams([...new FormData(form)].filter(kept)).toString();
  go(new URL(form.getAttribute("action") + (query && `?${query}`), location.href));
}

// Back leads to the list as it was before a search, and not through each letter of the search.
function filterBy(field) {
  const address = new URL(location.href);
  if (field.value) address.searchParams.set(field.name, field.value);
  else address.searchParams.delete(field.name);
  address.searchParams.delete(field.form.dataset.pager);
  go(address, field === typedInto);
  if (field.matches("input")) typedInto = field;
}

// A search that still waits for a pause in the typing comes before whatever is done next.
function finishTyping() {
  clearTimeout(typingTimer);
  if (typing) filterBy(typing);
  typing = null;
}

function showAge() {
  const age = byId("age");
  if (!age) return;
  const seconds = Number(age.dataset.seconds) + (Date.now() - loadedAt) / 1000;
  const units = [[172800, 86400, "d"], [3600, 3600, "h"], [60, 60, "min"], [-Infinity, 1, "s"]];
  const [, size, unit] = units.find(([start]) => seconds >= start);
  age.firstChild.nodeValue = `${Math.floor(seconds / size)}\u00a0${unit}`;
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  try {
    localStorage.setItem("gputally-theme", root.dataset.theme);
  } catch {}
  redraw();
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu.contains(except)) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

addEventListener("click", (event) => {
  closeMenus(event.target);
  if (event.target.id === "theme") switchTheme();
  const link = event.target.closest("a[data-stay][href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  finishTyping();
  follow(link);
});
addEventListener("submit", (event) => {
  event.preventDefault();
  closeMenus(null);
  if (event.target.dataset.pager) finishTyping();
  else submit(event.target);
});
addEventListener("input", ({ target }) => {
  if (!target.matches("form[data-pager] *")) return;
  if (typing !== target) finishTyping();
  if (target.matches("select")) return filterBy(target);
  typing = target;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(finishTyping, TYPING_PAUSE_MS);
});
addEventListener("gputally:choose", ({ detail }) => {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(detail)) address.searchParams.set(name, value);
  go(address);
});
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
addEventListener("visibilitychange", () => document.hidden || refresh());
document.addEventListener("selectionchange", () => byId("paused").hidden || refresh());
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
addEventListener("popstate", () => {
  clearTimeout(typingTimer);
  typing = typedInto = null;
  document.activeElement.blur(); // so that a field takes the value in the address
  load();
});
addEventListener("DOMContentLoaded", () => {
  changed();
  schedule();
  setInterval(showAge, 1000);
});
