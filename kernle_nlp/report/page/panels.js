// The calendar, the valence-arousal plane, and the emotions over time.

const SHADE_BOUNDS = [-0.55, -0.3, -0.1, 0.1, 0.3, 0.55];
const EMOTIONS_SHOWN = 8;

function drawCalendar(year) {
  const months = within("month", { start: dayOf(year, 0, 1), end: dayOf(year, 11, 31) });
  const [first, last] = [months[0], months.at(-1)].map((point) => dateOf(point.start).getUTCMonth());
  const shown = MONTHS.map((_, month) => month).slice(first, last + 1);
  byId("calendar").replaceChildren(...shown.map((month) => {
    const start = dayOf(year, month, 1);
    const cells = Array.from({ length: dayOf(year, month + 1, 1) - start }, (_, i) => dayCell(start + i));
    cells[0].style.gridColumnStart = dateOf(start).getUTCDay() || 7;
    const initials = [..."MTWTFSS"].map((initial) => html("small", { "aria-hidden": true }, initial));
    return html("div", { class: "month" }, html("b", {}, MONTHS[month]), ...initials, ...cells);
  }));
}

function dayCell(day) {
  const point = pointOfDay.get(day);
  if (!point) return html("i", { class: "day" });
  const shade = SHADE_BOUNDS.filter((bound) => point.valence > bound).length;
  const cell = html("button", {
    class: `day shade-${shade}`,
    "aria-label": `${longDate(day)}, valence ${signed(point.valence)}`,
  });
  cell.onpointermove = (event) => glimpse(event, point);
  cell.onpointerleave = hideGlimpse;
  cell.onclick = () => showPoint(point);
  return cell;
}

function drawPlane(view) {
  const holder = byId("plane");
  const found = within("day", view).filter((point) => point.arousal !== null);
  const [left, right, top, bottom] = [40, holder.clientWidth - 8, 6, 316];
  const root = chart(holder, bottom + 22, "Each day's valence against its arousal");
  const [across, up] = [scale(-1, 1, left, right), scale(0, 1, bottom, top)];
  const [x, y] = [(point) => across(point.valence), (point) => up(point.arousal)];
  const area = { x: left, y: top, width: right - left, height: bottom - top };
  root.append(
    svg("rect", { class: "grid", fill: "none", ...area }),
    svg("path", { class: "grid", d: `M${across(0)} ${top}V${bottom}M${left} ${up(0.5)}H${right}` }),
    ...dots(found, x, y, clamp(130 / Math.sqrt(found.length), 1.5, 8), found.length > 20 ? 0.7 : 1),
    label(left + 6, top + 16, "tense", "start", "strong"),
    label(right - 6, top + 16, "excited", "end", "strong"),
    label(left + 6, bottom - 8, "low", "start", "strong"),
    label(right - 6, bottom - 8, "calm", "end", "strong"),
    label(left, bottom + 17, "-1 unpleasant"),
    label(across(0), bottom + 17, "valence", "middle"),
    label(right, bottom + 17, "pleasant +1", "end"),
    label(left - 6, top + 10, "1", "end"),
    label(left - 6, bottom, "0", "end"),
    svg("g", { transform: `translate(${left - 10} ${up(0.5)}) rotate(-90)` }, label(0, 0, "arousal", "middle")),
  );
  if (!found.length) return;
  const pick = (atX, atY) => nearest(found, (point) => Math.hypot(x(point) - atX, y(point) - atY));
  makeChoosable(root, area, pick, (point) => [x(point), y(point)]);
}

// A row for each emotion, rather than a stack of colours that few could tell apart.
function drawEmotions(view) {
  const holder = byId("emotions");
  const [left, right, rowHeight] = [112, holder.clientWidth - 4, 39];
  const period = fittingPeriod(view, right - left, 2.5);
  const found = within(period, view);
  const valenceOf = (tag) => data.places[tag] ?? 0;
  const tags = emotionCounts(found.flatMap((point) => point.entries))
    .slice(0, EMOTIONS_SHOWN).map(([tag]) => tag).sort((a, b) => valenceOf(b) - valenceOf(a));
  if (!tags.length) {
    holder.replaceChildren();
    byId("emotions-hint").textContent = "These entries carry no emotion tags.";
    return;
  }
  const bottom = tags.length * rowHeight + 4;
  const root = chart(holder, bottom + 22, `The commonest emotions by ${period}: ${tags.join(", ")}`);
  const dayX = scale(view.start, view.end + 1, left, right);
  const x = (day) => dayX(clamp(day, view.start, view.end + 1));
  const shares = tags.map((tag) => found.map(({ entries: held }) => (
    held.filter((entry) => entry.emotions.includes(tag)).length / held.length
  )));
  const tallest = Math.max(...shares.flat());
  tags.forEach((tag, row) => {
    const base = (row + 1) * rowHeight + 4;
    const bars = found.map((point, index) => {
      const width = (x(point.end + 1) - x(point.start)) * 0.85;
      return `M${x(point.start)} ${base}v${(-shares[row][index] / tallest) * (rowHeight - 6)}h${width}V${base}z`;
    });
    root.append(
      svg("path", { class: "grid", d: `M${left} ${base}H${right}` }),
      svg("path", { class: `bars ${valenceOf(tag) ? tone(valenceOf(tag)) : "plain"}`, d: bars.join("") }),
      label(left - 8, base - 4, tag.slice(0, 14), "end", "strong"),
    );
  });
  for (const [day, text] of timeTicks(view, right - left)) {
    root.append(label(Math.min(x(day + 0.5), right - 16), bottom + 17, text, "middle"));
  }
  byId("emotions-hint").textContent = (
    `The share of each ${period}'s entries that show it. The tallest bar is ${Math.round(100 * tallest)}%.`
  );
  const pick = (at) => nearest(found, (point) => Math.max(x(point.start) - at, at - x(point.end + 1)));
  makeChoosable(root, { x: left, y: 0, width: right - left, height: bottom }, pick);
}
