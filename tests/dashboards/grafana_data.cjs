// Lists the ids that @grafana/data knows, and runs its transformations over the tables on stdin.
const { readFileSync } = require("node:fs");
const { JSDOM } = require("jsdom");

const { window } = new JSDOM("", { url: "http://localhost/" });
for (const name of ["window", "document", "navigator", "localStorage"]) {
  Object.defineProperty(globalThis, name, { value: window[name], configurable: true });
}
const data = require("@grafana/data");
const { lastValueFrom } = require("rxjs");

const transformers = [...new Map(Object.values(data.standardTransformers).map((t) => [t.id, t])).values()];
data.standardTransformersRegistry.setInit(() =>
  transformers.map((t) => ({ id: t.id, name: t.name, transformation: () => Promise.resolve(t) })),
);

// As the Prometheus data source shapes a query with the format "table".
function frame([target, result], _, all) {
  const labels = [...new Set(result.flatMap((each) => Object.keys(each.metric)))].sort();
  const field = (name, type, read) => ({ name, type, config: {}, values: result.map(read) });
  const fields = [
    field("Time", "time", (each) => each.value[0] * 1000),
    ...labels.map((name) => field(name, "string", (each) => each.metric[name] ?? "")),
    field(all.length > 1 ? `Value #${target.refId}` : "Value", "number", (each) => +each.value[1]),
  ];
  return { refId: target.refId, length: result.length, fields };
}

async function rows({ panel, results }) {
  const frames = await lastValueFrom(data.transformDataFrame(panel.transformations, results.map(frame)));
  const titles = new Map(
    panel.fieldConfig.overrides.flatMap(({ matcher, properties }) =>
      properties.filter(({ id }) => id === "displayName").map(({ value }) => [matcher.options, value]),
    ),
  );
  if (frames.length !== 1) throw new Error(`${panel.title} has ${frames.length} frames`);
  const [{ fields, length }] = frames;
  return Array.from({ length }, (_, row) =>
    Object.fromEntries(fields.map((f) => [titles.get(f.name) ?? f.name, f.values[row] ?? null])),
  );
}

Promise.all(JSON.parse(readFileSync(0, "utf8")).map(rows)).then((tables) => {
  const ids = (registry) => registry.list().map(({ id }) => id);
  console.log(
    JSON.stringify({
      units: Object.keys(data.getValueFormatterIndex()),
      reducers: ids(data.fieldReducers),
      matchers: ids(data.fieldMatchers),
      transformations: transformers.map(({ id }) => id),
      tables,
    }),
  );
});
