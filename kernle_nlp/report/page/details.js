// The entries behind a point: a glimpse on hover, and all of them on a click.

const ENTRIES_AT_A_TIME = 40;
const GLIMPSE_LENGTH = 180;

function titleOf({ period, start, name }) {
  return {
    day: `${WEEKDAYS[dateOf(start).getUTCDay()]} ${longDate(start)}`,
    week: `Week of ${longDate(start)}`,
    month: `${monthName(start)} ${yearOf(start)}`,
    year: `${yearOf(start)}`,
    epoch: name,
  }[period];
}

function summaryOf(point) {
  const count = point.entries.length;
  const figures = [
    `${count.toLocaleString("en")} ${count === 1 ? "entry" : "entries"}`,
    `valence ${signed(point.valence)} (${signed(point.low)} to ${signed(point.high)})`,
    ...(point.arousal === null ? [] : [`arousal\u00a0${point.arousal.toFixed(2)}`]),
  ];
  const mix = emotionCounts(point.entries).slice(0, 4)
    .map(([tag, times]) => `${tag} ${Math.round((100 * times) / count)}%`);
  const lines = count > 1 ? [figures.join(" · "), mix.join(", ")] : [figures.join(" · ")];
  return [html("h3", {}, titleOf(point)), ...lines.map((line) => html("p", { class: "hint" }, line))];
}

function glimpse(event, point) {
  if (event.pointerType === "touch") return;
  const typical = nearest(point.entries, (entry) => Math.abs(entry.valence - point.valence));
  const more = typical.text.length > GLIMPSE_LENGTH ? "…" : "";
  const tooltip = byId("tooltip");
  const text = html("p", { dir: "auto" }, typical.text.slice(0, GLIMPSE_LENGTH) + more);
  tooltip.replaceChildren(...summaryOf(point), text);
  tooltip.hidden = false;
  const beside = (at, size, room) => `${at + 16 + size > room ? Math.max(0, at - 16 - size) : at + 16}px`;
  tooltip.style.left = beside(event.clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
  tooltip.style.top = beside(event.clientY, tooltip.offsetHeight, innerHeight);
}

function hideGlimpse() {
  byId("tooltip").hidden = true;
}

function openDetails(...children) {
  hideGlimpse();
  byId("details-body").replaceChildren(...children);
  byId("details").hidden = false;
  byId("details").scrollTop = 0;
}

function article(entry) {
  const facts = [entry.emotions.join(", "), entry.tags.map((tag) => `#${tag}`).join(" ")];
  return html(
    "article", {},
    html("b", { class: tone(entry.valence) }, signed(entry.valence)),
    html("small", {}, ` ${[longDate(entry.day), ...facts].filter(Boolean).join(" · ")}`),
    html("p", { dir: "auto" }, entry.text),
  );
}

function showPoint(point) {
  const more = html("button", { id: "more" }, "Show more");
  let shown = 0;
  more.onclick = () => {
    more.before(...point.entries.slice(shown, shown + ENTRIES_AT_A_TIME).map(article));
    shown += ENTRIES_AT_A_TIME;
    more.hidden = shown >= point.entries.length;
  };
  openDetails(...summaryOf(point), more);
  more.onclick();
}

function showNarratives(narratives) {
  openDetails(html("h3", {}, "A new narrative"), ...narratives.map(({ day, type, text }) => html(
    "article", {}, html("small", {}, `${longDate(day)} · ${type}`), html("p", { dir: "auto" }, text),
  )));
}

// Lets the pointer choose among a chart's points. `pick` takes a place in the chart; `place`
// gives a point's. Returns a function that marks a point.
function makeChoosable(root, area, pick, place, chosen = () => {}) {
  const cursor = svg("circle", { class: "cursor", r: 6, visibility: "hidden" });
  const target = svg("rect", { class: "target", ...area });
  const mark = (point) => {
    if (place) {
      const [cx, cy] = place(point);
      fill(cursor, { cx, cy, visibility: "visible" }, []);
    }
    return point;
  };
  const under = (event) => {
    const box = root.getBoundingClientRect();
    return mark(pick(event.clientX - box.left, event.clientY - box.top));
  };
  target.onpointermove = (event) => glimpse(event, under(event));
  target.onpointerleave = hideGlimpse;
  target.onclick = (event) => {
    const point = under(event);
    showPoint(point);
    chosen(point);
  };
  root.append(cursor, target);
  return mark;
}
