// The panel of entries: beside the page on a wide screen, under its chart on a phone.

const ENTRIES_AT_A_TIME = 40;
const ORDERS = {
  surest: (a, b) => b.probability - a.probability,
  first: (a, b) => a.index - b.index,
  last: (a, b) => b.index - a.index,
  best: (a, b) => (b.valence ?? -2) - (a.valence ?? -2),
  worst: (a, b) => (a.valence ?? 2) - (b.valence ?? 2),
};
let opener = null;
let drawnPanel = ""; // the `open` of the view that it shows
const placesInPanel = new Map(); // how far each had been listed and scrolled, for Back and Forward

// `from` is the link or chart that was chosen. It stays in sight, and gets the focus back.
function openEntries(query, from) {
  const top = from.getBoundingClientRect().top;
  if (!byId("panel").contains(from)) opener = from;
  go({ open: encoded(query) || "all" });
  byId("panel-title").focus({ preventScroll: true });
  if (opener !== from) return;
  scrollBy(0, from.getBoundingClientRect().top - top); // the page has narrowed to make room
  uncover(from.closest(".month") ?? from);
}

function uncover(chart) {
  const panel = byId("panel");
  if (panel.getBoundingClientRect().left > 0) return;
  const box = chart.getBoundingClientRect();
  const ceiling = 8 + (isFiltered() ? byId("status").offsetHeight : 0);
  const height = clamp(innerHeight - ceiling - box.height - 8, 0.3 * innerHeight, 0.62 * innerHeight);
  panel.style.setProperty("--height", `${height}px`);
  const floor = innerHeight - height - 8;
  scrollBy(0, box.bottom > floor ? box.bottom - floor : Math.min(box.top - ceiling, 0));
}

function drawPanel(isReturn) {
  const panel = byId("panel");
  placesInPanel.set(drawnPanel, { listed: all("article", panel).length, top: panel.scrollTop });
  drawnPanel = view.open ?? "";
  const place = isReturn ? placesInPanel.get(drawnPanel) : undefined;
  const hadFocus = panel.contains(document.activeElement);
  hideGlimpse();
  panel.hidden = !view.open;
  document.body.classList.toggle("reading", !panel.hidden);
  if (panel.hidden) {
    if (hadFocus) opener?.focus({ preventScroll: true });
    return;
  }
  const { narratives } = decoded(view.open);
  if (narratives) drawNarratives(narratives.split(",").flatMap((number) => data.narratives[number] ?? []));
  else drawEntries(openQuery(), place?.listed);
  panel.scrollTop = place?.top ?? 0;
  if (!place) showMatch();
  if ((hadFocus || isReturn) && !panel.contains(document.activeElement)) byId("panel-title").focus({ preventScroll: true });
}

function showMatch() {
  const [panel, articles] = [byId("panel"), all("#panel article")];
  const match = articles.length === 1 && articles[0].querySelector("mark");
  if (!match) return;
  const below = match.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  if (below < 0.6 * panel.clientHeight) return;
  for (const block of all(".block", panel)) block.style.contentVisibility = "visible"; // or its place is a guess
  panel.scrollTop += match.getBoundingClientRect().top - panel.getBoundingClientRect().top - 0.4 * panel.clientHeight;
}

function drawNarratives(narratives) {
  byId("panel-title").textContent = "A new narrative";
  setSteps([]);
  setChildren(byId("panel-body"), narratives.map(({ day, type, text }) => html(
    "article", {},
    html("small", {}, `${longDate(day)} · ${type}`),
    text ? written({}, text) : hint("Its words were left out of this report."),
  )));
}

function drawEntries(query, listed) {
  const found = select(query);
  const { period = "day", day, epoch, part, ...context } = query;
  // A point's interval borrows from its neighbours, so it is taken from the chart's own points.
  const charted = (epoch && "epoch") || (part && "part") || (day && period);
  const points = charted ? pointsOf(select(context), charted) : [];
  const read = found.find(isRead);
  const at = points.findIndex((point) => (epoch ? `${point.query.epoch}` === epoch : point.entries.includes(read)));
  setSteps(at < 0 ? [] : [points[at - 1], points[at + 1]].map((point) => point && { ...context, ...point.query }));

  const [title, rest] = titleOf(query);
  byId("panel-title").textContent = title;
  const list = html("div");
  setChildren(
    byId("panel-body"),
    rest && hint(rest),
    !query.entry && summaryOf(points[at] ?? feelingOf(found), found, query),
    !data.text && hint("The words were left out of this report."),
    found.length > 1 && html("p", { class: "controls" }, orderChoice(found, () => listEntries(list, found, query)), filterButton(query)),
    list,
  );
  listEntries(list, found, query, listed);
}

function setSteps(queries) {
  ["earlier", "later"].forEach((id, side) => Object.assign(byId(id), {
    hidden: !queries.length,
    ariaDisabled: `${!queries[side]}`,
    onclick: () => queries[side] && go({ open: encoded(queries[side]) }, { replace: true }),
  }));
}

// Only mentions are more or less sure. They come so unless they have a course in time.
function orderOf(found) {
  const order = view.order ?? (hasDates ? "first" : "surest");
  return order === "surest" && !found[0]?.passage ? "first" : order;
}

function orderChoice(found, relist) {
  const names = {
    ...(found[0].passage && { surest: "Surest first" }),
    first: hasDates ? "Oldest first" : "In the given order",
    ...(hasDates && { last: "Newest first" }),
    best: "Most pleasant first",
    worst: "Most unpleasant first",
  };
  const choice = html(
    "select", { id: "order", "aria-label": "Order" },
    Object.entries(names).map(([value, name]) => html("option", { value }, name)),
  );
  choice.value = orderOf(found);
  choice.onchange = () => {
    go({ order: choice.value }, { replace: true });
    relist();
  };
  return choice;
}

function filterButton(query) {
  const isNew = Object.keys(query).every((key) => FILTERS.includes(key)) && encoded(query) !== encoded(filter);
  return isNew && button("Chart only these", () => {
    go({ ...noFilter(), ...query, open: undefined });
    (byId("timeline-section") ?? byId("overview")).scrollIntoView();
  });
}

function listEntries(list, found, query, listed = 0) {
  const ordered = [...found].sort(ORDERS[orderOf(found)]);
  let shown = 0;
  const showMore = () => {
    const articles = ordered.slice(shown, shown += ENTRIES_AT_A_TIME).map((entry) => article(entry, query, found.length > 1));
    more.before(...articles);
    more.textContent = `Show more (${grouped(ordered.length - shown)} left)`;
    more.hidden = shown >= ordered.length;
    return articles[0];
  };
  const more = button("", () => setAttributes(showMore(), { tabindex: -1 }).focus(), { id: "more" });
  setChildren(list, more);
  do showMore(); while (shown < Math.min(listed, ordered.length));
}

function connectPanel() {
  byId("close").onclick = () => go({ open: undefined });
  addEventListener("keydown", ({ key }) => key === "Escape" && view.open && go({ open: undefined }));
  byId("panel").onkeydown = (event) => {
    if (event.target.matches("select") || event.altKey || event.metaKey) return;
    ({ ArrowLeft: byId("earlier"), ArrowRight: byId("later") })[event.key]?.click();
  };
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#open=']");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    openEntries(decoded(decoded(link.hash.slice(1)).open), link);
  });
  addEventListener("scroll", hideGlimpse);
}
