// What a dashboard may hold, from Grafana's own types. The test maps "schema" to each release.
import type * as schema from "schema";
import type * as stat from "schema/stat";
import type * as table from "schema/table";
import type * as timeline from "schema/statetimeline";
import type * as timeseries from "schema/timeseries";
import type { PrometheusDataQuery } from "prometheus";

// JSON has literals where the types have enums.
type Json<T> = T extends string
  ? `${T}`
  : T extends readonly (infer Item)[]
    ? Json<Item>[]
    : T extends object
      ? { [Key in keyof T]: Json<T[Key]> }
      : T;

// Grafana fills in the options that a panel leaves out.
type Optional<T> = T extends readonly (infer Item)[]
  ? Optional<Item>[]
  : T extends object
    ? { [Key in keyof T]?: Optional<T[Key]> }
    : T;

type Fields<Custom> = Json<Omit<schema.FieldConfig, "custom">> & { custom?: Optional<Json<Custom>> };

// An override sets a standard field, or "custom." and one of the panel's own.
type Properties<T, Prefix extends string> = {
  [Key in keyof T & string]-?: { id: `${Prefix}${Key}`; value: T[Key] };
}[keyof T & string];

type Panel<Type, Options, Custom> = Json<Omit<schema.Panel, "type" | "options" | "fieldConfig" | "targets">> & {
  type: Type;
  options: Optional<Json<Options>>;
  targets: (Json<Omit<PrometheusDataQuery, "datasource">> & { datasource: schema.DataSourceRef })[];
  fieldConfig: {
    defaults: Fields<Custom>;
    overrides: {
      matcher: schema.MatcherConfig;
      properties: (Properties<Json<schema.FieldConfig>, ""> | Properties<Json<Custom>, "custom.">)[];
    }[];
  };
};

type AnyPanel =
  | Panel<"stat", stat.Options, { none?: never }>
  | Panel<"table", table.Options, table.FieldConfig>
  | Panel<"state-timeline", timeline.Options, timeline.FieldConfig>
  | Panel<"timeseries", timeseries.Options, timeseries.FieldConfig>;

// Older types leave out these three, which every release reads.
type Variable = Json<schema.VariableModel> & { allValue?: string; includeAll?: boolean; regex?: string };

export type Dashboard = Json<Omit<schema.Dashboard, "panels" | "templating">> & {
  templating: { list: Variable[] };
  panels: (AnyPanel | (Json<Omit<schema.RowPanel, "panels">> & { panels: AnyPanel[] }))[];
};
