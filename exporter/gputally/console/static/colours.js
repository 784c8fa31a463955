// A canvas cannot use the style sheet, so the ledger's colours in console.css are repeated here.
export const STATE_COLOURS = {
  active: "#009e73",
  idle: "#e69f00",
  unmeasured: "#9aa0a6",
  unhealthy: "#d5381e",
  unavailable: "#5c6370",
  stranded: "#cc79a7",
  free: "#bbe1f6",
};

// Gives a variable of the style sheet as it is in the present theme.
export function pageColour(variable) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(${variable})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
