// The controls, and the first drawing.

const PIXELS_A_POINT = 6;
const NARROWEST_CHART = 160;
const years = points.year.map((point) => `${yearOf(point.start)}`);
const options = (values) => values.map((value) => html("option", {}, value));

function chosenRange() {
  const year = points.year[years.indexOf(byId("range").value)];
  const days = year ? within("day", year) : points.day;
  const [first, last] = [days[0].start, days.at(-1).end];
  // A narrative written just before or after the entries still belongs on their timeline.
  const margin = Math.max(7, (last - first) / 10);
  const near = data.narratives.map(({ day }) => day).filter((day) => (
    day >= first - margin && day <= last + margin && (!year || yearOf(day) === yearOf(first))
  ));
  return { start: Math.min(first, ...near), end: Math.max(last, ...near) };
}

function choosePeriod() {
  byId("period").value = fittingPeriod(chosenRange(), byId("timeline").clientWidth, PIXELS_A_POINT);
}

function draw() {
  const view = { ...chosenRange(), period: byId("period").value };
  drawTimeline(view);
  drawPlane(view);
  drawEmotions(view);
}

byId("range").append(...options(years.length > 1 ? ["all years", ...years] : years));
byId("period").append(...options(Object.keys(points)));
byId("year").append(...options(years));
byId("year").value = years.at(-1);
if (data.period) byId("period").value = data.period;
else choosePeriod();

byId("period").onchange = draw;
byId("year").onchange = () => drawCalendar(Number(byId("year").value));
byId("range").onchange = () => {
  if (years.includes(byId("range").value)) byId("year").value = byId("range").value;
  byId("year").onchange();
  choosePeriod();
  draw();
};
byId("close").onclick = () => { byId("details").hidden = true; };
addEventListener("keydown", (event) => event.key === "Escape" && byId("close").onclick());
document.querySelector("main").addEventListener("click", (event) => {
  // On a phone, the entries would otherwise cover the very point that was tapped.
  const sheet = byId("details").getBoundingClientRect();
  const covered = sheet.height && event.clientX > sheet.left && event.clientY > sheet.top;
  if (covered) scrollBy({ top: event.clientY - sheet.top + 100, behavior: "smooth" });
});
addEventListener("scroll", hideGlimpse);
for (const quote of document.querySelectorAll(".quote")) {
  quote.onclick = () => showPoint(pointOfDay.get(Number(quote.dataset.day)));
}

byId("year").onchange();
draw();
// A phone also reports a resize when its address bar slides away.
let drawnWidth = byId("timeline").clientWidth;
addEventListener("resize", () => {
  const width = byId("timeline").clientWidth;
  if (width === drawnWidth || width < NARROWEST_CHART) return;
  drawnWidth = width;
  draw();
});
