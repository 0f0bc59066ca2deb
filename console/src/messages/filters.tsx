import { useQuery } from "@tanstack/react-query";
import { useId, useMemo } from "react";
import type { Observation } from "../../../worker/types.ts";
import { runSearchQuery } from "../api/queries.ts";
import { formatTime } from "../ui/format.ts";
import { updateSearch } from "../ui/router.tsx";
import { FILTER_NAMES, type FilterName, instantOf } from "./filter.ts";
import { CATEGORIES, methodOf, OUTCOMES, PHASES } from "./vocabulary.ts";

const MAX_SUGGESTIONS = 50;

export const clearFilters = () =>
  updateSearch(Object.fromEntries(FILTER_NAMES.map((name) => [name, ""])));

interface Props {
  name: FilterName;
  label: string;
  filter: URLSearchParams;
}

export function Filters({ filter, rows }: { filter: URLSearchParams; rows: Observation[] }) {
  // Any filter makes a search list each run of a group. The view of runs has the older ones.
  const runs = (useQuery(runSearchQuery({ q: " " })).data?.runs ?? []).map(
    (run): Option => [run.id, `${formatTime(run.createdAt)} ${run.label ?? run.case}`],
  );
  const outcomes = Object.entries(OUTCOMES).map(([value, { name }]): Option => [value, name]);
  return (
    <search className="filters">
      <Choice
        name="run"
        label="Run"
        filter={filter}
        options={[["current", "Current run"], ...runs]}
      />
      <Text name="method" label="Method" filter={filter} rows={rows} />
      <Choice name="outcome" label="Outcome" filter={filter} options={outcomes} />
      <Choice
        name="category"
        label="Category"
        filter={filter}
        options={Object.entries(CATEGORIES)}
      />
      <Choice name="phase" label="Phase" filter={filter} options={Object.entries(PHASES)} />
      <Text name="caller" label="Caller" filter={filter} rows={rows} />
      <Time name="from" label="From" filter={filter} />
      <Time name="to" label="To" filter={filter} />
    </search>
  );
}

type Option = [value: string, name: string];

function Choice({ name, label, filter, options }: Props & { options: Option[] }) {
  const id = useId();
  const value = filter.get(name) ?? "";
  return (
    <div className="field" data-set={value !== ""}>
      <label htmlFor={id}>{label}</label>
      <select
        id={id}
        value={value}
        onChange={({ target }) => updateSearch({ [name]: target.value })}
      >
        <option value="">All</option>
        {options.map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
        {value && !options.some(([known]) => known === value) && <option>{value}</option>}
      </select>
    </div>
  );
}

function Text(props: Props & { name: "method" | "caller"; rows: Observation[] }) {
  const { name, label, filter, rows } = props;
  const id = useId();
  const seen = useMemo(
    () =>
      [...new Set(rows.map((row) => (name === "method" ? methodOf(row) : row.caller)))].filter(
        (it) => it !== null,
      ),
    [rows, name],
  );
  return (
    <div className="field" data-set={filter.has(name)}>
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        list={`${id}-seen`}
        placeholder="All"
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        value={filter.get(name) ?? ""}
        onChange={({ target }) => updateSearch({ [name]: target.value })}
      />
      <datalist id={`${id}-seen`}>
        {seen.slice(0, MAX_SUGGESTIONS).map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </div>
  );
}

/** Shown in the reader's time zone and kept in UTC, so that a shared URL means the same. */
function Time({ name, label, filter }: Props & { name: "from" | "to" }) {
  const given = filter.get(name);
  function change(local: string) {
    // "To" includes the whole of its minute.
    const date = new Date(`${local}:${name === "from" ? "00" : "59.999"}`);
    updateSearch({ [name]: local ? date.toISOString() : "" });
  }
  return (
    <label className="field" data-set={given !== null}>
      <span>{label}</span>
      <input
        type="datetime-local"
        max="9999-12-31T00:00"
        value={given ? localMinute(new Date(instantOf(given, name))) : ""}
        onChange={({ target }) => change(target.value)}
      />
    </label>
  );
}

function localMinute(date: Date): string {
  if (Number.isNaN(date.getTime())) return "";
  const pad = (part: number, digits = 2) => String(part).padStart(digits, "0");
  const day = `${pad(date.getFullYear(), 4)}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
  return `${day}T${pad(date.getHours())}:${pad(date.getMinutes())}`;
}
