// Draws the charts that console/pages/charts.py describes, with uPlot.
import { STATE_COLOURS, pageColour } from "./colours.js";

const HEIGHT = 190;
const MARK_LANE = 12; // Faults and evictions have this much room above the plot.
const SHORTEST_ZOOM_SECONDS = 600;
const [MIB, GIB] = [2 ** 20, 2 ** 30];
const digits = (value, most) => value.toLocaleString("en-US", { maximumFractionDigits: most });
const small = (value, floor, written) => (value > 0 && value < floor ? `<${written}` : null);
const UNITS = {
  gpus: (value) => small(value, 0.005, "0.01") ?? digits(value, 2),
  ratio: (value) => small(value, 0.005, "1%") ?? `${digits(100 * value, 0)}%`,
  bytes: (value) => (value && value < GIB ? `${digits(value / MIB, 0)} MiB` : `${digits(value / GIB, 1)} GiB`),
  watts: (value) => `${digits(value, 0)} W`,
  celsius: (value) => `${digits(value, 0)} °C`,
};
const BYTE_TICKS = Array.from({ length: 24 }, (_, power) => MIB * 2 ** power);
// As in the style sheet, states differ by more than their colour. Each is a line across a tile.
const HATCHES = { idle: [[0, 6, 6, 0]], unhealthy: [[0, 6, 6, 0], [0, 0, 6, 6]], unavailable: [[0, 3, 6, 3]], stranded: [[3, 0, 3, 6]], unmeasured: [[2, 3, 3.5, 3]] };
const drawn = new Map(); // By its element: each chart's plot, and what that was drawn from.
let library;

function loadLibrary() {
  const folder = new URL("third_party/uplot/", import.meta.url);
  const loaded = (tag, properties) =>
    new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement(tag), properties, { onload, onerror })));
  return Promise.all([
    loaded("script", { src: new URL("uPlot.iife.min.js", folder) }),
    loaded("link", { rel: "stylesheet", href: new URL("uPlot.min.css", folder) }),
  ]);
}

function hatched(background, colour, strokes) {
  const tile = document.createElement("canvas");
  tile.width = tile.height = Math.round(6 * devicePixelRatio);
  const context = Object.assign(tile.getContext("2d"), { fillStyle: background, strokeStyle: colour });
  context.scale(tile.width / 6, tile.width / 6);
  context.fillRect(0, 0, 6, 6);
  for (const [x1, y1, x2, y2] of strokes) [context.moveTo(x1, y1), context.lineTo(x2, y2)];
  context.stroke();
  return context.createPattern(tile, "repeat");
}

// Each step has a point at either end, so it is flat, and one that stands alone still shows.
function columns({ start, step, stacked, lines }) {
  const times = lines[0].values.flatMap((_, index) => [start + index * step, start + (index + 1) * step - 0.001]);
  let below = [];
  const heights = lines.map(({ values }) => {
    if (stacked) below = values.map((value, index) => (value === null ? null : value + (below[index] ?? 0)));
    return (stacked ? below : values).flatMap((value) => [value, value]);
  });
  // The highest part of a stack is drawn first, and the lower ones cover it.
  return [times, ...(stacked ? heights.reverse() : heights)];
}

function series({ stacked, lines }) {
  const styles = lines.map(({ state, colour, dashed }) => {
    const fill = state ? hatched(STATE_COLOURS[state], "#fff8", HATCHES[state] ?? []) : colour;
    return { points: { show: false }, ...(stacked ? { fill, width: 0 } : { stroke: colour, width: 1.5, dash: dashed ? [6, 4] : [] }) };
  });
  return [{}, ...(stacked ? styles.reverse() : styles)];
}

function drawGapsAndMarks(plot, { gaps, marks }) {
  const { ctx, bbox } = plot;
  const x = (time) => Math.min(Math.max(plot.valToPos(time, "x", true), bbox.left), bbox.left + bbox.width);
  const pixels = (count) => count * devicePixelRatio;
  ctx.save();
  ctx.fillStyle = hatched(pageColour("--panel"), "#8889", [[0, 0, 6, 6]]);
  for (const [start, end] of gaps) ctx.fillRect(x(start), bbox.top - 1, Math.max(pixels(1), x(end) - x(start)), bbox.height + 2);
  const top = bbox.top - pixels(MARK_LANE);
  const colours = { fault: pageColour("--bad"), eviction: pageColour("--text") };
  for (const [start, end, kind] of marks) {
    ctx.fillStyle = colours[kind];
    if (kind === "fault") ctx.fillRect(x(start), top + pixels(6), Math.max(pixels(4), x(end) - x(start)), pixels(4));
    else ctx.fill(new Path2D(`M${x(start) - pixels(4)} ${top}h${pixels(8)}l${pixels(-4)} ${pixels(7)}z`));
  }
  ctx.restore();
}

function showPointed(plot, chart, figure) {
  const { left } = plot.cursor;
  figure.classList.toggle("pointing", left >= 0);
  if (!(left >= 0)) return;
  const time = plot.posToVal(left, "x");
  const index = Math.floor((time - chart.start) / chart.step);
  const inGap = chart.gaps.some(([start, end]) => start <= time && time < end);
  const style = { timeZone: chart.zone, dateStyle: "medium", timeStyle: "short", hourCycle: "h23" };
  const near = chart.marks.filter(([start, end]) => start <= plot.posToVal(left + 4, "x") && plot.posToVal(left - 4, "x") < end);
  const when = new Date(1000 * (chart.start + index * chart.step)).toLocaleString("en-GB", style);
  const [caption, ...values] = figure.querySelectorAll(".key [data-drawn]");
  caption.textContent = [when, ...(inGap ? ["no data"] : []), ...near.slice(0, 2).map((mark) => mark[3])].join(" · ");
  chart.lines.forEach((line, place) => {
    const value = inGap ? null : (line.values[index] ?? null);
    values[place].textContent = value === null ? "–" : UNITS[chart.unit](value);
  });
}

function zoom(plot) {
  const { left, width } = plot.select;
  if (!width) return;
  const start = plot.posToVal(left, "x");
  const end = Math.max(plot.posToVal(left + width, "x"), start + SHORTEST_ZOOM_SECONDS);
  const [since, until] = [start, end].map((time) => `${new Date(1000 * time).toISOString().slice(0, 16)}Z`);
  plot.setSelect({ width: 0, height: 0 }, false);
  // On a job's page, `since` already says where to look for the job.
  const prefix = plot.root.closest("[data-range-prefix]")?.dataset.rangePrefix ?? "";
  dispatchEvent(new CustomEvent("gputally:choose", { detail: { [`${prefix}since`]: since, [`${prefix}until`]: until } }));
}

function plotOf(holder, width) {
  const chart = JSON.parse(holder.dataset.chart);
  const [muted, line] = [pageColour("--muted"), pageColour("--line")];
  const axis = { stroke: muted, font: "11px system-ui, sans-serif", grid: { stroke: line, width: 1 }, ticks: { show: false } };
  const day = ["{MMM} {D}", null, null, null, null, null, null, 1];
  const top = (highest) => (chart.unit === "ratio" ? Math.max(1, highest) : 1.05 * (highest || (chart.unit === "bytes" ? GIB : 1)));
  const options = {
    width,
    height: HEIGHT,
    padding: [MARK_LANE + 2, 14, 0, 0],
    legend: { show: false },
    focus: { alpha: 0.12 },
    tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), chart.zone),
    scales: { x: { range: chart.range }, y: { range: (_, __, highest) => [0, top(highest)] } },
    axes: [
      { ...axis, size: 36, space: 60, values: [[86400 * 28, "{MMM} {YYYY}", ...day.slice(1)], [86400, ...day], [1, "{HH}:{mm}", "\n{MMM} {D}", null, "\n{MMM} {D}", null, null, null, 1]] },
      { ...axis, size: 52, values: (_, ticks) => ticks.map(UNITS[chart.unit]), ...(chart.unit === "bytes" && { incrs: BYTE_TICKS }) },
    ],
    series: series(chart),
    cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 5 } },
    hooks: {
      draw: [(plot) => drawGapsAndMarks(plot, chart)],
      setCursor: [(plot) => showPointed(plot, chart, holder.closest("figure"))],
      setSelect: [zoom],
    },
  };
  return new uPlot(options, columns(chart), holder);
}

async function draw() {
  if (document.querySelector("[data-chart]")) await (library ??= loadLibrary());
  const wanted = (holder) => `${holder.clientWidth} ${pageColour("--panel")} ${holder.dataset.chart}`;
  for (const [holder, { plot, from }] of drawn) {
    if (holder.isConnected && from === wanted(holder)) continue;
    plot.destroy();
    drawn.delete(holder);
  }
  for (const holder of document.querySelectorAll("[data-chart]")) {
    if (!drawn.has(holder)) drawn.set(holder, { plot: plotOf(holder, holder.clientWidth), from: wanted(holder) });
  }
}

// Cards that do the same work have the same line, so pointing at a name fades the others.
addEventListener("pointerover", ({ target }) => {
  const line = target.closest("[data-line]");
  for (const [holder, { plot }] of drawn) {
    const chosen = line && holder.parentNode.contains(line) && plot.series[1].width > 0; // not a stack
    plot.setSeries(chosen ? Number(line.dataset.line) : null, { focus: true });
  }
});
addEventListener("gputally:changed", draw);
draw();
