"use strict";
// The data, and the few helpers that every chart uses. A day is a count of days since 1970.

const data = JSON.parse(document.getElementById("data").textContent);
const entries = data.entries.map(([day, valence, emotions, tags, text]) => (
  { day, valence, emotions, tags, text }
));
const points = Object.fromEntries(Object.entries(data.points).map(([period, rows]) => [
  period,
  rows.map(([start, end, valence, arousal, low, high, indexes, name]) => (
    { period, start, end, valence, arousal, low, high, name, entries: indexes.map((i) => entries[i]) }
  )),
]));
const pointOfDay = new Map(points.day.map((point) => [point.start, point]));

const DAY = 86400000;
const MONTHS = (
  "January February March April May June July August September October November December"
).split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const DAYS_IN = { day: 1, week: 7, month: 30.44, year: 365.25 };

const byId = (id) => document.getElementById(id);
const dateOf = (day) => new Date(day * DAY);
const yearOf = (day) => dateOf(day).getUTCFullYear();
const dayOf = (year, month, date) => new Date(0).setUTCFullYear(year, month, date) / DAY;
const monthName = (day) => MONTHS[dateOf(day).getUTCMonth()];
const longDate = (day) => `${dateOf(day).getUTCDate()} ${monthName(day)} ${yearOf(day)}`;
const signed = (value) => (value <= -0.005 ? "-" : "+") + Math.abs(value).toFixed(2);
const tone = (valence) => (valence < 0 ? "down" : "up");
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const scale = (from, to, left, right) => (value) => (
  Math.round((left + ((value - from) / (to - from)) * (right - left)) * 100) / 100
);
const within = (period, view) => (
  points[period].filter((point) => point.end >= view.start && point.start <= view.end)
);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children); // a string becomes a text node, never markup
  return node;
}

function html(name, attributes = {}, ...children) {
  return fill(document.createElement(name), attributes, children);
}

function svg(name, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

function label(x, y, text, anchor = "start", kind = "") {
  return svg("text", { x, y, "text-anchor": anchor, class: kind }, text);
}

function chart(holder, height, description) {
  const width = holder.clientWidth;
  const root = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description });
  holder.replaceChildren(root);
  return root;
}

// One path for each colour: tens of thousands of circle elements would stall a phone.
function dots(found, x, y, size, opacity = 1) {
  return ["up", "down"].map((side) => svg("path", {
    class: `dots ${side}`,
    "stroke-width": size,
    opacity,
    d: found.filter((p) => tone(p.valence) === side).map((p) => `M${x(p)} ${y(p)}h0`).join(""),
  }));
}

function nearest(found, distance) {
  let best, least = Infinity;
  for (const each of found) {
    const away = distance(each);
    if (away < least) [best, least] = [each, away];
  }
  return best;
}

// The finest period that leaves each point this many pixels.
function fittingPeriod(view, width, pixels) {
  const days = view.end - view.start + 1;
  return Object.keys(DAYS_IN).find((period) => (width * DAYS_IN[period]) / days >= pixels) ?? "year";
}

function emotionCounts(found) {
  const counts = new Map();
  for (const entry of found) {
    for (const tag of entry.emotions) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

// [day, text] for the days, months or years that fit along an axis.
function timeTicks(view, width) {
  const days = view.end - view.start + 1;
  const apart = (days * 62) / Math.max(width, 1);
  const ticks = [];
  if (apart <= 7) {
    for (let day = view.start; day <= view.end; day += Math.ceil(apart)) {
      ticks.push([day, `${dateOf(day).getUTCDate()} ${monthName(day).slice(0, 3)}`]);
    }
    return ticks;
  }
  const steps = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000];
  const step = steps.find((months) => months * DAYS_IN.month >= apart) ?? 24000;
  for (let month = Math.floor((yearOf(view.start) * 12) / step) * step; ; month += step) {
    const day = dayOf(0, month, 1);
    if (day > view.end) return ticks;
    if (day >= view.start) ticks.push([day, month % 12 ? monthName(day).slice(0, 3) : `${month / 12}`]);
  }
}
