// Draws a large fleet's cards on canvases, from the lines that console/fleet_map.py writes.
import { STATE_COLOURS, pageColour } from "./colours.js";

const STATES = { A: "active", I: "idle", "?": "unmeasured", "!": "unhealthy", U: "unavailable", S: "stranded", F: "free" };
const [NO_USE, FULL_USE] = [[255, 243, 191], [11, 85, 99]]; // as in console.css
const [SMALLEST_CELL, LARGEST_CELL] = [4, 14];
const WANTED_HEIGHT = 900;
const NODE_GAP = 3;
const maps = new WeakMap();

function parse(line) {
  const [name, letters, uses, degraded, shared, doubt] = line.split("\t");
  const has = (places, place) => places !== "" && places.split(",").includes(String(place));
  return [...letters].map((letter, place) => ({
    node: name,
    place,
    certain: !doubt,
    state: STATES[letter],
    use: parseInt(uses.substr(2 * place, 2), 16),
    degraded: has(degraded, place),
    shared: has(shared, place),
  }));
}

// A node's cards stay together on a row, unless they are more than a row holds.
function layOut(nodes, width, size) {
  const rows = [[]];
  let x = 0;
  for (const cards of nodes) {
    for (const card of cards) {
      if (x && x + (card.place ? 1 : cards.length) * size > width) [x] = [0, rows.push([])];
      Object.assign(card, { x, row: rows.length - 1 });
      rows.at(-1).push(card);
      x += size;
    }
    x += NODE_GAP;
  }
  return rows;
}

function colourOf(card, byUse) {
  if (!byUse) return STATE_COLOURS[card.state];
  if (Number.isNaN(card.use)) return STATE_COLOURS.unmeasured;
  return `rgb(${NO_USE.map((low, part) => Math.round(low + ((FULL_USE[part] - low) * card.use) / 100))})`;
}

function paint({ canvas, rows, size, byUse, width }) {
  const height = rows.length * size;
  const scale = Math.min(devicePixelRatio, 2);
  Object.assign(canvas, { width: width * scale, height: height * scale });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = canvas.getContext("2d");
  context.scale(scale, scale);
  const cards = rows.flat();
  for (const card of cards) {
    context.fillStyle = colourOf(card, byUse);
    context.fillRect(card.x, card.row * size, size - 1, size - 1);
  }
  // An outline lets one card in trouble be seen among thousands, and without its colour.
  context.lineWidth = 1.5;
  context.strokeStyle = pageColour("--text");
  for (const card of cards.filter(({ degraded, state }) => degraded || state === "unhealthy")) {
    context.setLineDash(card.degraded ? [2, 2] : []);
    context.strokeRect(card.x - 1, card.row * size - 1, size + 1, size + 1);
  }
}

function point(map, card) {
  if (!card) return;
  map.chosen = card;
  const [left, top] = [card.x - 1, card.row * map.size - 1].map((pixels) => `${pixels}px`);
  Object.assign(map.cursor.style, { left, top, width: `${map.size + 1}px`, height: `${map.size + 1}px` });
  const use = Number.isNaN(card.use) ? "use not measured" : `use ${card.use}%`;
  const state = `${card.shared ? "partly " : ""}${card.state}${card.degraded ? ", degraded" : ""}`;
  const which = card.certain ? `card ${card.place}` : "a card";
  document.getElementById("map-readout").textContent = `${card.node}, ${which}: ${state}, ${use}`;
}

const nearest = (row, x) => row?.findLast((card) => card.x <= x);

function create(holder) {
  const canvas = Object.assign(document.createElement("canvas"), { tabIndex: 0, role: "application" });
  const map = { canvas, cursor: document.createElement("i") };
  holder.replaceChildren(canvas, map.cursor);
  const under = (event) => nearest(map.rows[Math.floor(event.offsetY / map.size)], event.offsetX);
  const open = () => location.assign(`node?${new URLSearchParams({ name: map.chosen.node })}`);
  canvas.onpointermove = (event) => event.pointerType === "mouse" && point(map, under(event));
  // A finger cannot hover, so its first tap on a node only names it.
  canvas.onclick = (event) => (map.chosen && under(event)?.node === map.chosen.node ? open() : point(map, under(event)));
  canvas.onkeydown = (event) => {
    const card = map.chosen ?? map.rows[0][0];
    const [row, place] = [map.rows[card.row], map.rows[card.row].indexOf(card)];
    const moves = {
      ArrowLeft: row[place - 1] ?? map.rows[card.row - 1]?.at(-1),
      ArrowRight: row[place + 1] ?? map.rows[card.row + 1]?.[0],
      ArrowUp: nearest(map.rows[card.row - 1], card.x),
      ArrowDown: nearest(map.rows[card.row + 1], card.x),
    };
    if (event.key === "Enter" && map.chosen) open();
    if (!(event.key in moves)) return;
    event.preventDefault();
    point(map, map.chosen ? moves[event.key] : card);
  };
  maps.set(holder, map);
  return map;
}

function draw() {
  const holders = [...document.querySelectorAll("[data-nodes]")];
  if (!holders.length) return;
  const width = holders[0].clientWidth;
  const nodesOf = holders.map((holder) => holder.dataset.nodes.split("\n").map(parse));
  const fitting = Math.floor(Math.sqrt((width * WANTED_HEIGHT) / nodesOf.flat(2).length));
  const size = Math.max(SMALLEST_CELL, Math.min(LARGEST_CELL, fitting));
  holders.forEach((holder, index) => {
    const map = holder.contains(maps.get(holder)?.canvas ?? null) ? maps.get(holder) : create(holder);
    const rows = layOut(nodesOf[index], width, size);
    Object.assign(map, { rows, size, width, byUse: holder.dataset.colour === "use" });
    map.canvas.ariaLabel = `The cards of ${holder.dataset.title}`;
    paint(map);
    const { chosen } = map;
    map.chosen = chosen && rows.flat().find(({ node, place }) => node === chosen.node && place === chosen.place);
    if (holder.matches(":hover, :focus-within")) point(map, map.chosen);
  });
}

addEventListener("gputally:changed", draw);
draw();
