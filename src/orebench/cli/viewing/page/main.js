// Chooses the episode and the step, and keeps time.

import { byId, element, number } from "./dom.js";
import { prepare, showReturns, showStep } from "./panels.js";
import { Episode, read } from "./source.js";

const LONGEST_PAUSE_MS = 250;

const dataset = await read("dataset");
let episode, chosen;
let step = 0;
let playing = false;
let drawing = false;

function showFault(error) {
  Object.assign(byId("fault"), { textContent: error.message, hidden: false });
  setPlaying(false);
}

async function list() {
  const last = Number(byId("page").max);
  const page = (byId("page").value = Math.min(Math.max(Math.floor(byId("page").value) || 1, 1), last));
  const entries = await read(`list/${byId("order").value}/${(page - 1) * dataset.page}`);
  const rows = entries.map(({ position, index, steps, total }) => {
    const cells = index === undefined ? ["damaged"] : [String(index), number(steps), number(total)];
    const row = element("button", "row", ...cells.map((cell) => element("span", "", cell)));
    row.dataset.position = position;
    row.onclick = () => choose(position).catch(showFault);
    return row;
  });
  byId("episodes").replaceChildren(...rows);
  byId("episodes").scrollTop = 0;
  markChosen();
}

function markChosen() {
  for (const row of byId("episodes").children) row.ariaCurrent = Number(row.dataset.position) === chosen;
}

async function choose(position) {
  chosen = position;
  markChosen();
  const opened = await Episode.open(dataset, position);
  if (chosen !== position) return;
  episode = opened;
  byId("fault").hidden = true;
  byId("episode").textContent = `Episode ${episode.index}`;
  const outcome = `${number(episode.steps)} steps, return ${number(episode.returns.at(-1))}`;
  byId("notes").textContent = [outcome, episode.notes].filter(Boolean).join(", ");
  byId("seek").max = episode.steps;
  showReturns(episode);
  go(0);
}

function go(wanted) {
  if (!episode) return;
  step = byId("seek").value = Math.min(Math.max(wanted, 0), episode.steps);
  if (step === episode.steps) setPlaying(false);
  if (!drawing) draw().catch(showFault);
}

/** One request at a time, so that dragging across a long episode builds no queue. */
async function draw() {
  drawing = true;
  try {
    for (let shown; shown?.episode !== episode || shown.step !== step; ) {
      shown = { episode, step };
      showStep(shown.episode, shown.step, await episode.at(step));
    }
  } finally {
    drawing = false;
  }
}

function setPlaying(now) {
  playing = now;
  byId("toggle").textContent = playing ? "Pause" : "Play";
}

function toggle() {
  if (!playing && step === episode?.steps) go(0);
  setPlaying(!playing);
}

function move(direction, toReward) {
  setPlaying(false);
  let next = step + direction;
  while (toReward && episode?.rewards[next] === 0) next += direction;
  go(next);
}

let lastTime = 0;
let owed = 0;
function tick(time) {
  owed = playing ? owed + (Math.min(time - lastTime, LONGEST_PAUSE_MS) * byId("speed").value) / 1000 : 0;
  lastTime = time;
  if (owed >= 1) go(step + Math.floor(owed));
  owed %= 1;
  requestAnimationFrame(tick);
}

const task = dataset.env.replace(/^orebench\//, "");
const count = `${number(dataset.episodes)} ${dataset.source} episode${dataset.episodes === 1 ? "" : "s"}`;
const pages = Math.ceil(dataset.episodes / dataset.page);
document.title = `${task} · Orebench`;
byId("task").textContent = task;
byId("about").textContent = [count, dataset.notes].filter(Boolean).join(", ");
byId("pages").hidden = pages < 2;
byId("page").max = pages;
byId("page").nextElementSibling.textContent = `of ${number(pages)}`;

byId("page").onchange = () => list().catch(showFault);
byId("order").onchange = () => {
  byId("page").value = 1;
  list().catch(showFault);
};
byId("seek").oninput = (event) => go(Number(event.target.value));
byId("toggle").onclick = toggle;
byId("back").onclick = () => move(-1);
byId("forth").onclick = () => move(1);
byId("earlier").onclick = () => move(-1, true);
byId("later").onclick = () => move(1, true);
addEventListener("resize", () => episode && showReturns(episode));
addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.target.matches("#page") || event.altKey || event.metaKey || !(direction || event.key === " ")) return;
  event.preventDefault();
  direction ? move(direction, event.shiftKey) : toggle();
});

prepare(dataset);
requestAnimationFrame(tick);
await Promise.all([list(), choose(0)]).catch(showFault);
