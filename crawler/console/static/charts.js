// Small charts in SVG.

import { counted, number, svg } from "./dom.js";

const colourOf = (index) => `var(--series-${index % 6})`;

/** Gives the scales, and a function that wraps marks in the axes. */
function frame({ width, height, across, up, label, className }) {
  const [left, right, top, bottom] = [48, width - 12, 10, height - 26];
  const share = (value, { from, to }) => (to === from ? 0.5 : (value - from) / (to - from));
  const x = (value) => +(left + (right - left) * share(value, across)).toFixed(1);
  const y = (value) => +(bottom - (bottom - top) * share(value, up)).toFixed(1);
  const wrap = (...marks) => svg("svg", { class: `chart ${className ?? ""}`, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    up.ticks.map((value) => [
      svg("path", { class: "rule", d: `M${left} ${y(value)}H${right}` }),
      svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, number(value)),
    ]),
    svg("text", { x: left, y: height - 6 }, across.labels[0]),
    svg("text", { x: right, y: height - 6, "text-anchor": "end" }, across.labels[1]),
    marks);
  return { x, y, wrap };
}

/** `requests` holds, for each hit, how many requests had been made by then. */
export function stepChart(requests, total) {
  const [last, hits] = [Math.max(total, ...requests, 1), Math.max(requests.length, 1)];
  const { x, y, wrap } = frame({
    width: 400, height: 230, label: `${counted(requests.length, "hit")} in ${counted(last, "request")}`,
    across: { from: 0, to: last, labels: ["0", counted(last, "request")] },
    up: { from: 0, to: hits, ticks: [...new Set([0, Math.round(hits / 2), hits])] },
  });
  const rises = requests.map((made, index) => `H${x(made)}V${y(index + 1)}`).join("");
  return wrap(svg("path", { colour: colourOf(0), d: `M${x(0)} ${y(0)}${rises}H${x(last)}` }));
}

/** Each series is a list of a time and an amount. A price holds until the next is seen. */
export function timeChart(series, label) {
  const points = series.flat();
  const extent = (column) => points.reduce(([low, high], point) => [Math.min(low, point[column]), Math.max(high, point[column])], [Infinity, -Infinity]);
  const [[first, last], [least, most]] = [extent(0), extent(1)];
  const [from, to] = [Math.floor(least * 0.95), Math.ceil(most * 1.05)];
  const day = (time) => new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  const { x, y, wrap } = frame({
    width: Math.min(760, innerWidth - 50), height: 240, label, className: "large",
    across: { from: first, to: last, labels: [day(first), day(last)] },
    up: { from, to, ticks: [...new Set([from, Math.round((from + to) / 2), to])] },
  });
  return wrap(series.map(([start, ...rest], index) => svg("g", { colour: colourOf(index) },
    svg("path", { d: `M${x(start[0])} ${y(start[1])}${rest.map(([time, amount]) => `H${x(time)}V${y(amount)}`).join("")}` }),
    [start, ...rest].slice(-40).map(([time, amount]) => svg("circle", { cx: x(time), cy: y(amount), r: 3 })))));
}

export { colourOf };
