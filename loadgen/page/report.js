"use strict";
const runs = JSON.parse(document.getElementById("runs").textContent).map(
  ({name, json}, index) => ({...JSON.parse(json), label: name, colour: `var(--run${index})`}));
const isPair = runs.length > 1;

// Children that are strings become text nodes, so nothing from a run is ever read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const figure = (value, unit = "") => value === null ? "–" : value.toLocaleString("en",
  value < 100 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0}) + unit;
const time = ms => ms >= 1000 ? figure(ms / 1000, " s") : figure(ms, " ms");
const ofRun = (run, text) => isPair ? `${text}, ${run.label}` : text;
const card = (title, note, ...body) =>
  html("section", {}, html("h2", {}, title), html("p", {class: "note"}, note), body);
const wide = section => section && fill(section, {class: "wide"}, []);
const legend = entries => html("p", {class: "legend"}, entries.map(({label, colour, line}) =>
  html("span", {}, html("i", {style: `border-top: 2.5px ${line ?? "solid"} ${colour}`}), label)));

// A scale maps values to 0..1, and has its ticks.
function linearScale(values) {
  const most = Math.max(...values) || 1;
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * [1, 2, 5, 10].find(factor => factor * power * 6 >= most);
  const count = Math.ceil(most / step - 1e-9);
  return {at: v => v / (count * step), ticks: Array.from({length: count + 1}, (_, i) => i * step)};
}

function loadScale(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)].map(Math.log2);
  if (!(high - low >= 3 && Number.isFinite(low))) return linearScale(values);
  const [first, last] = [Math.floor(low), Math.ceil(high)];
  const powers = Array.from({length: last - first + 1}, (_, i) => 2 ** (first + i));
  return {
    at: v => (Math.log2(v) - first) / (last - first),
    ticks: powers.filter((_, i) => i % Math.ceil(powers.length / 9) === 0),
  };
}

const DASHES = {solid: "none", dashed: "6 4", dotted: "1.5 4"};

// Each series has a label, a colour, a kind of line, and points as [x, y]. Its line breaks where
// they are more than `gap` apart.
function plot(allSeries, {xLabel, xScale, format = figure, marks = [], gap = Infinity, dots}) {
  const series = allSeries.map(s => ({...s, points: s.points.filter(([, y]) => y !== null)}))
    .filter(s => s.points.length);
  if (!series.length) return html("p", {class: "note"}, "Nothing was measured.");
  const all = series.flatMap(s => s.points);
  const [xs, ys] = [xScale(all.map(p => p[0])), linearScale(all.map(p => p[1]))];
  const [left, right, top, bottom] = [54, 508, 10, 220];
  const x = v => left + xs.at(v) * (right - left);
  const y = v => bottom - ys.at(v) * (bottom - top);
  const draw = ({label, colour, line = "solid", points}) => [
    svg("path", {
      d: points.map((p, i) => `${i && p[0] - points[i - 1][0] <= gap ? "L" : "M"}${
        x(p[0])} ${y(p[1])}h0`).join(""), fill: "none",
      style: `stroke: ${colour}`, "stroke-width": line === "solid" ? 2.2 : 1.5,
      "stroke-dasharray": DASHES[line], "stroke-linejoin": "round", "stroke-linecap": "round",
    }),
    points.map(p => svg("circle", {
      cx: x(p[0]), cy: y(p[1]), r: line === "solid" ? 3.5 : 2.5,
      style: `fill: ${dots || points.length === 1 ? colour : "transparent"}`,
    }, svg("title", {}, `${label}: ${format(p[1])} at ${figure(p[0])}`))),
  ];
  return [
    svg("svg", {viewBox: "0 0 520 262", role: "img", "aria-label": `A plot against ${xLabel}`},
      ys.ticks.map(v => [
        svg("line", {class: "grid", x1: left, x2: right, y1: y(v), y2: y(v)}),
        svg("text", {x: left - 8, y: y(v) + 4, "text-anchor": "end"}, v ? format(v) : "0"),
      ]),
      marks.map(v =>
        svg("line", {class: "grid", x1: x(v), x2: x(v), y1: top, y2: bottom})),
      xs.ticks.map(v => svg("text", {x: x(v), y: bottom + 18, "text-anchor": "middle"}, figure(v))),
      svg("text", {x: (left + right) / 2, y: bottom + 38, "text-anchor": "middle"}, xLabel),
      series.map(draw)),
    legend(series),
  ];
}

// Two runs would make a tangle of six lines, so a pair goes without the 99th percentile.
const PERCENTILES = Object.entries({p50: "dashed", p95: "solid", ...(isPair || {p99: "dotted"})});
const latencySeries = (rowsOf, xOf) => runs.flatMap(run => PERCENTILES.map(([name, line]) => ({
  label: ofRun(run, name), colour: run.colour, line,
  points: rowsOf(run).map(row => [xOf(row), row.latency_ms[name]]),
})));
const seriesOf = (label, rowsOf, point, line) => runs.map(run =>
  ({label: ofRun(run, label), colour: run.colour, line, points: rowsOf(run).map(point)}));

function againstLoad(loop, xLabel) {
  // A phase with bursts has no one level of load.
  const levels = run => run.phases
    .filter(phase => !phase.warm_up && !phase.burst && phase.loop === loop)
    .flatMap(phase => phase.ramp.length ? phase.ramp : [phase])
    .sort((a, b) => a.load - b.load);
  if (!runs.some(run => levels(run).length)) return [];
  const options = {xLabel, xScale: loadScale, dots: true};
  const [unit, key] = runs.every(run => run.audio_seconds)
    ? ["Seconds of audio", "audio_seconds_per_second"] : ["Requests", "requests_per_second"];
  return [
    card("Latency against load", "From when a request was due until its ending",
      plot(latencySeries(levels, row => row.load), {...options, format: time})),
    card("Throughput against load", `${unit} completed in a second`,
      plot(seriesOf("completed", levels, row => [row.load, row[key]]), options)),
  ];
}

function overTime() {
  const middle = moment => moment.start + moment.seconds / 2;
  const all = run => run.timeline;
  // A short last stretch has too few requests to give a rate.
  const whole = run => run.timeline.filter(m => m.seconds >= run.timeline[0].seconds / 2);
  const rate = key => moment => [middle(moment), moment[key] / moment.seconds];
  const marks = isPair ? [] : runs[0].phases.slice(1).map(phase => phase.start);
  const end = Math.max(...runs.flatMap(all).map(moment => moment.start + moment.seconds));
  const xScale = () => ({at: v => v / end, ticks: linearScale([end]).ticks.filter(v => v <= end)});
  const gap = 5 * Math.max(...runs.flatMap(all).map(moment => moment.seconds));
  const options = {xLabel: "seconds into the run", xScale, marks, gap};
  return [
    card("Latency over time", "By when each request was due",
      plot(latencySeries(all, middle), {...options, format: time})),
    card("Requests over time", "Endings a second, and the most under way at once", plot([
      ...seriesOf("completed", whole, rate("completed")),
      ...seriesOf("failed", run => run.errors ? whole(run) : [], rate("errors"), "dashed")
        .map(series => isPair ? series : {...series, colour: "var(--bad)"}),
      ...seriesOf("under way", all, m => [middle(m), m.in_flight], "dotted"),
    ], options)),
  ];
}

function overview(run) {
  const [verdict, tone] = run.interrupted ? ["interrupted", "warn"]
    : run.passed ? ["passed", "good"] : ["failed", "bad"];
  const unit = run.phases.at(-1).loop === "closed" ? "clients" : "requests a second";
  const findings = [
    ...run.faults.map(text => ["bad", text]),
    ...run.warnings.map(text => ["warn", text]),
    ...(run.highest_load ? [["good", `the highest load that holds: ${
      figure(run.highest_load)} ${unit}`]] : []),
    ...run.objectives.filter(each => each.met).map(each => ["good", each.text]),
    ...(run.no_ending + run.extra_ending ? [] : [["good", "each request had exactly one ending"]]),
  ];
  const figures = [
    [figure(run.audio_seconds_per_second, "×"), "real time"],
    [figure(run.requests_per_second), "requests a second"],
    [figure(100 * run.errors / (run.requests || 1), "%"), "errors"],
    ...["p50", "p95", "p99"].map(name => [time(run.latency_ms[name]), `latency, ${name}`]),
  ];
  const note = `${figure(run.requests)} requests in ${time(1000 * run.seconds)}${
    run.highest_load ? ` at ${run.name}` : ""}, seed ${run.seed}`;
  return html("section", {class: isPair ? "run" : "run wide", style: `--colour: ${run.colour}`},
    html("div", {class: "heading"}, html("h2", {}, isPair ? run.label : run.target),
      html("span", {class: `badge ${tone}`}, verdict)),
    html("p", {class: "note"}, isPair ? `${run.target}: ${note}` : note),
    html("div", {class: "figures"}, figures.map(([value, label]) =>
      html("div", {}, html("b", {}, value), html("span", {}, label)))),
    html("ul", {}, findings.map(([kind, text]) => html("li", {class: kind}, text))));
}

function stages() {
  const order = ["upload", "queue", "prepare", "prefill", "decode", "finalize"];
  const names = [...new Set([...order, ...runs.flatMap(run => Object.keys(run.stage_ms))])];
  const partsOf = run => names.map((name, index) =>
    ({name, ms: run.stage_ms[name], colour: `var(--stage${index % order.length})`}))
    .filter(part => part.name !== "total" && part.ms > 0);
  const sum = run => partsOf(run).reduce((total, part) => total + part.ms, 0);
  const longest = Math.max(...runs.map(sum));
  return longest > 0 && card("Where the time went",
    "The mean for a request. A turn counts in full for each piece in it.",
    runs.filter(sum).map(run => [
      isPair && html("span", {style: `color: ${run.colour}`}, run.label),
      html("div", {class: "bar", style: `width: ${100 * sum(run) / longest}%`},
        partsOf(run).map(part =>
          html("div", {style: `flex: ${part.ms / sum(run)}; background: ${part.colour}`}))),
      legend(partsOf(run).map(part => ({...part, label: `${part.name} ${time(part.ms)}`}))),
    ]));
}

function table(title, note, rowsOf, columns, style = "") {
  const cells = (tag, texts) => texts.map(text => html(tag, {}, text));
  const rows = runs.flatMap(run => rowsOf(run).map(row => html("tr", {},
    isPair && html("td", {style: `color: ${run.colour}`}, run.label),
    cells("td", Object.values(columns).map(cell => cell(row))))));
  return rows.length > 0 && card(title, note, html("div", {class: "scroll"},
    html("table", {class: style},
      html("tr", {}, cells("th", [...(isPair ? ["Run"] : []), ...Object.keys(columns)])), rows)));
}

const SUMMARY = {
  "Name": row => row.name,
  "Requests": row => figure(row.requests),
  "Errors": row => figure(row.errors),
  "Given up": row => figure(row.cancelled + row.hung_up),
  "A second": row => figure(row.requests_per_second),
  "Real time": row => figure(row.audio_seconds_per_second, "×"),
  ...Object.fromEntries(["p50", "p95", "p99", "max"].map(
    name => [name, row => time(row.latency_ms[name])])),
  "First text, p95": row => time(row.first_text_ms.p95),
  "Word errors": row => figure(row.word_errors_percent, "%"),
};

const errorsOf = run => Object.entries(run.errors_by_kind).map(
  ([kind, count]) => ({kind, count, example: run.error_examples[kind]}));
const ERROR = {Kind: row => row.kind, Count: row => figure(row.count), Example: row => row.example};

fill(document.querySelector("main"), {}, [
  runs.map(overview),
  againstLoad("closed", "clients"),
  againstLoad("open", "requests due in a second"),
  overTime(),
  [
    stages(),
    table("Phases", "A warm-up is not in the totals", run => run.phases, SUMMARY),
    table("Mix", "The totals, by entry", run => run.mix.length > 1 ? run.mix : [], SUMMARY),
    table("Errors", "With the first of each kind", errorsOf, ERROR, "prose"),
  ].map(wide),
]);
