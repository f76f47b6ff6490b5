const [map, slider, button, now, picked] = ["map", "time", "play", "now", "picked"].map(
  (id) => document.getElementById(id));
const svg = map.querySelector("svg");
const STATES = ["at work", "on the way to the dock", "at the dock", "lost"];
const PLAY_SECONDS = 40, TRAIL = 30, MOST_LISTED = 6;

function line(colour, width, opacity) {
  const path = document.createElementNS(svg.namespaceURI, "path");
  Object.assign(path.style, { stroke: colour, strokeWidth: width, opacity });
  return svg.appendChild(path);
}

const routes = run.tracks.map((_, robot) => line(run.colours[robot % run.colours.length], 1.2, 0.55));
const robots = run.tracks.map((_, robot) => {
  const colour = run.colours[robot % run.colours.length];
  return { trail: line(colour, 3, 1), halo: line("white", 17, 1), dot: line(colour, 12, 1) };
});

// The last of a track's points that is not after `round`.
function pointAt(rounds, round) {
  let low = 0, high = rounds.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (rounds[middle] <= round) low = middle; else high = middle;
  }
  return low;
}

// A thinned track is drawn as dots, since a line between them would pass through walls.
function shape(track, first, last, end) {
  const points = [];
  for (let index = first; index <= last; index++) points.push(`${track.x[index]} ${track.y[index]}`);
  points.push(end);
  return run.step > 1 ? `M${[...new Set(points)].join("h0M")}h0` : `M${points.join("L")}`;
}

// Swedish writes dates as ISO 8601 does.
const wall = new Intl.DateTimeFormat("sv", {dateStyle: "short", timeStyle: "medium", timeZone: run.zone});

function clock(round) {
  if (!run.period) return `Round ${Math.ceil(round).toLocaleString("en")}`;
  const since = 1000 * round * run.period, text = wall.format(run.begin + since);
  const day = Math.floor((run.begin % 864e5 + since) / 864e5) + 1;
  return `${run.dated ? text.slice(0, 10) : `Day ${day}`}, ${text.slice(11, 19)}`;
}

function show() {
  const round = Number(slider.value), doing = [];
  run.tracks.forEach((track, robot) => {
    const last = pointAt(track.rounds, round), next = Math.min(last + 1, track.x.length - 1);
    const span = track.rounds[next] - track.rounds[last];
    const share = span && run.step === 1 ? (round - track.rounds[last]) / span : 0;
    const between = (values) => values[last] + share * (values[next] - values[last]);
    const here = `${between(track.x)} ${between(track.y)}`, { trail, halo, dot } = robots[robot];
    routes[robot].setAttribute("d", shape(track, 0, last, here));
    trail.setAttribute("d", shape(track, Math.max(0, last - TRAIL), last, here));
    for (const mark of [halo, dot]) mark.setAttribute("d", `M${here}h0`);
    if (run.docked && robot < MOST_LISTED) {
      const name = run.tracks.length > 1 ? `robot ${robot} ` : "";
      const charge = run.battery ? ` (${Math.round(between(track.charge))}%)` : "";
      doing.push(name + STATES[track.state[share ? next : last]] + charge);
    }
  });
  now.textContent = [clock(round), ...doing].join(" · ");
}

// Playing goes by the robots' moves, so that a long stay or an idle night passes quickly.
const moments = [...new Set(run.tracks.flatMap((track) => track.rounds))].sort((a, b) => a - b);
let playing = null;

function stop() {
  cancelAnimationFrame(playing);
  playing = null;
  button.textContent = "Play";
}

button.onclick = () => {
  if (playing !== null) return stop();
  const first = Number(slider.value) < run.rounds ? pointAt(moments, Number(slider.value)) : 0;
  const began = performance.now(), pace = Math.max(4, moments.length / PLAY_SECONDS) / 1000;
  const step = (time) => {
    const place = first + Math.max(0, time - began) * pace, index = Math.floor(place);
    const over = index >= moments.length - 1;
    slider.value = over ? run.rounds
      : moments[index] + (place - index) * (moments[index + 1] - moments[index]);
    show();
    if (over) stop(); else playing = requestAnimationFrame(step);
  };
  button.textContent = "Pause";
  playing = requestAnimationFrame(step);
};
slider.oninput = () => { stop(); show(); };

map.onclick = (event) => {
  if (!run.places) return;
  const box = map.getBoundingClientRect(), { x, y, names, values } = run.places;
  const across = (event.clientX - box.left) / box.width * run.width;
  const down = (event.clientY - box.top) / box.height * run.height;
  const far = (node) => Math.hypot(x[node] - across, y[node] - down);
  const node = x.reduce((best, _, other) => far(other) < far(best) ? other : best, 0);
  picked.textContent = `${names[node]}: ${values[node]}`;
};
show();
