// Every page works without this file. It adds live refresh, and changes a view in place.
const root = document.documentElement;
root.classList.add("scripted");
try {
  root.dataset.theme = localStorage.getItem("gputally-theme") ?? "";
} catch {} // storage can be switched off

const byId = (id) => document.getElementById(id);
const REFRESH_TIMEOUT_MS = 20_000;
const TYPING_PAUSE_MS = 250;
let latestRequest = 0;
let loadedAt = Date.now();
let refreshTimer, typingTimer;

// Makes `old` equal to `fresh` by the least change, so focus, scroll and open menus stay.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("details[open]")) fresh.open = true;
  if (old.matches("input, select") && old === document.activeElement) return;
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const value = fresh.value;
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
  if (old.matches("input, select")) old.value = value;
}

function removeAndAdvance(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

async function load(signal) {
  const request = ++latestRequest;
  clearTimeout(refreshTimer);
  let page = null;
  try {
    const reply = await fetch(location.href, { signal });
    page = new DOMParser().parseFromString(await reply.text(), "text/html");
  } catch {} // shown below
  if (request !== latestRequest) return;
  const fresh = page?.getElementById("live");
  byId("offline").hidden = Boolean(fresh);
  byId("live").removeAttribute("aria-busy");
  if (fresh) {
    morph(byId("live"), fresh);
    document.title = page.title;
    loadedAt = Date.now();
  }
  schedule();
}

function schedule() {
  const seconds = Number(byId("live").dataset.refresh);
  // Text that someone has selected would change under them.
  const refresh = () =>
    document.hidden || !getSelection().isCollapsed ? schedule() : load(AbortSignal.timeout(REFRESH_TIMEOUT_MS));
  if (seconds) refreshTimer = setTimeout(refresh, seconds * 1000);
}

function go(address, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  byId("live").setAttribute("aria-busy", "true");
  load();
}

function submit(form, replace) {
  clearTimeout(typingTimer);
  const kept = ([name, value]) => value || form.elements[name].type === "hidden";
  const query = new URLSearchParams([...new FormData(form)].filter(kept)).toString();
  go(form.getAttribute("action") + (query && `?${query}`), replace);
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
  go(link.href);
});
addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target, false);
});
addEventListener("input", ({ target }) => {
  if (!target.matches("[role=search] *")) return;
  clearTimeout(typingTimer);
  if (target.matches("select")) submit(target.form, false);
  else typingTimer = setTimeout(() => submit(target.form, true), TYPING_PAUSE_MS);
});
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
addEventListener("popstate", () => {
  document.activeElement.blur(); // so that a field takes the value in the address
  load();
});
addEventListener("DOMContentLoaded", () => {
  schedule();
  setInterval(showAge, 1000);
});
