// Valence over time, with its band, the shifts, the epochs and the narratives.

function drawTimeline(view) {
  const holder = byId("timeline");
  const found = within(view.period, view);
  const inView = (day) => day >= view.start && day <= view.end;
  const epochs = data.epochs.filter((e) => e.start <= view.end && (e.end ?? view.end) >= view.start);
  const narratives = data.narratives.filter((narrative) => inView(narrative.day));
  byId("epoch-key").hidden = !epochs.length;
  byId("narrative-key").hidden = !narratives.length;

  const width = holder.clientWidth;
  const frame = { left: 36, right: width - 8, top: 26, bottom: width < 600 ? 230 : 300 };
  const epochRow = frame.bottom + 26;
  const narrativeRow = epochRow + (epochs.length ? 24 : 0);
  const root = chart(holder, narrativeRow + (narratives.length ? 22 : 0), `Valence by ${view.period}`);
  const dayX = scale(view.start, view.end + 1, frame.left, frame.right);
  const x = (day) => dayX(clamp(day, view.start, view.end + 1));
  const y = drawValenceAxis(root, frame, found);
  const middle = (point) => (x(point.start) + x(point.end + 1)) / 2;

  for (const [day, text] of timeTicks(view, frame.right - frame.left)) {
    const at = x(day + 0.5);
    root.append(
      svg("path", { class: "grid", d: `M${at} ${frame.bottom}v5` }),
      label(Math.min(at, width - 20), frame.bottom + 18, text, "middle"),
    );
  }
  drawPoints(root, found, x, y, middle, (frame.right - frame.left) / found.length);
  drawShifts(root, frame, view, x, y);
  epochs.forEach((epoch) => drawEpoch(root, epoch, x(epoch.start), x(epoch.end ?? view.end + 1), epochRow));
  for (const { day } of narratives) {
    const mark = svg("path", { class: "narrative", d: `M${x(day + 0.5)} ${narrativeRow}l9 10l-9 10l-9-10z` });
    mark.onclick = () => showNarratives(narratives.filter((other) => Math.abs(x(other.day) - x(day)) < 9));
    root.append(mark);
  }
  if (!found.length) return void (holder.onkeydown = null);

  let current = -1;
  const area = { x: frame.left, y: frame.top, width: frame.right - frame.left, height: frame.bottom - frame.top };
  const mark = makeChoosable(
    root,
    area,
    (at) => nearest(found, (point) => Math.max(x(point.start) - at, at - x(point.end + 1))),
    (point) => [middle(point), y(point.valence)],
    (point) => { current = found.indexOf(point); },
  );
  holder.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    current = clamp(current + step, 0, found.length - 1);
    showPoint(mark(found[current]));
  };
}

// The axis always holds zero, and no less than -0.2 to +0.2, so that a flat mood looks flat.
function drawValenceAxis(root, frame, found) {
  const least = found.reduce((value, point) => Math.min(value, point.low), -0.2);
  const most = found.reduce((value, point) => Math.max(value, point.high), 0.2);
  const step = most - least > 1.2 ? 0.5 : 0.2;
  const [from, to] = [Math.floor(least / step), Math.ceil(most / step)];
  const y = scale(from * step, to * step, frame.bottom, frame.top);
  for (let tick = from; tick <= to; tick++) {
    const at = y(tick * step);
    root.append(
      svg("path", { class: tick ? "grid" : "zero", d: `M${frame.left} ${at}H${frame.right}` }),
      label(frame.left - 6, at + 4, tick ? signed(tick * step).slice(0, -1) : "0", "end"),
    );
  }
  root.append(
    label(frame.left + 4, frame.top + 14, "pleasant"),
    label(frame.left + 4, frame.bottom - 6, "unpleasant"),
  );
  return y;
}

function drawPoints(root, found, x, y, middle, room) {
  const runs = [];
  found.forEach((point, index) => {
    if (!index || point.start > found[index - 1].end + 1) runs.push([]);
    runs.at(-1).push(point);
  });
  const edge = (run, bound) => [
    [x(run[0].start), run[0]], ...run.map((p) => [middle(p), p]), [x(run.at(-1).end + 1), run.at(-1)],
  ].map(([at, point]) => `${at} ${y(point[bound])}`);
  const band = runs.map((run) => `M${[...edge(run, "high"), ...edge(run, "low").reverse()].join("L")}z`);
  const line = runs.map((run) => `M${run.map((p) => `${middle(p)} ${y(p.valence)}`).join("L")}`);
  const dotted = room >= 3 ? found : runs.filter((run) => run.length === 1).flat();
  root.append(
    svg("path", { class: "band", d: band.join("") }),
    svg("path", { class: room < 6 ? "line dense" : "line", d: line.join("") }),
    ...dots(dotted, middle, (point) => y(point.valence), clamp(room, 3, 7)),
  );
}

function drawShifts(root, frame, view, x, y) {
  const sides = data.shifts.flatMap((shift, index) => shift.sides.slice(index ? 1 : 0));
  for (const [start, end, valence] of sides) {
    const level = clamp(y(valence), frame.top, frame.bottom);
    root.append(svg("path", { class: `level ${tone(valence)}`, d: `M${x(start)} ${level}H${x(end + 1)}` }));
  }
  let free = 0;
  data.shifts.forEach(({ day }, index) => {
    if (day < view.start || day > view.end) return;
    root.append(svg("path", { class: "turn", d: `M${x(day)} ${frame.top - 6}V${frame.bottom}` }));
    if (x(day) < free) return; // its number would cover the one before; a single year shows it
    free = x(day) + 20;
    const badge = svg(
      "g", { class: "shift" },
      svg("circle", { cx: x(day), cy: 11, r: 10 }), label(x(day), 15, `${index + 1}`, "middle"),
    );
    badge.onclick = () => {
      const account = byId(`shift-${index + 1}`);
      account.open = true;
      account.scrollIntoView({ behavior: "smooth", block: "center" });
    };
    root.append(badge);
  });
}

function drawEpoch(root, epoch, left, right, top) {
  const width = Math.max(right - left - 2, 2);
  const fits = Math.floor((width - 10) / 6.5);
  const name = epoch.name.length <= fits ? epoch.name : `${epoch.name.slice(0, Math.max(fits - 1, 0))}…`;
  // An inner svg clips, in case the letters are wider than reckoned.
  const strip = svg(
    "svg", { class: "epoch", x: left, y: top, width, height: 20 },
    svg("title", {}, epoch.name), svg("rect", { width, height: 20, rx: 3 }), label(6, 14, name),
  );
  const point = points.epoch?.find((each) => each.name === epoch.name && each.end >= epoch.start);
  if (point) strip.onclick = () => showPoint(point);
  root.append(strip);
}
