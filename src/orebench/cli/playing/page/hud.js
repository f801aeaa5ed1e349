// Draws a screen: the two pictures, and what the task reports about the player.

import { byId, element, number, spoken } from "./dom.js";

const NEWS_LINES = 6;
const images = new Map();

function paint(canvas, { width, height, rgb }) {
  if (!images.has(canvas)) {
    Object.assign(canvas, { width, height });
    images.set(canvas, new ImageData(new Uint8ClampedArray(width * height * 4).fill(255), width));
  }
  const rgba = images.get(canvas).data;
  for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
    rgba[to] = rgb[from];
    rgba[to + 1] = rgb[from + 1];
    rgba[to + 2] = rgb[from + 2];
  }
  canvas.getContext("2d", { alpha: false }).putImageData(images.get(canvas), 0, 0);
}

function fill(id, ...children) {
  byId(id).replaceChildren(...children);
  byId(id).closest("section").hidden = false;
}

export function showWorld(game) {
  const task = game.env.replace(/^orebench\/|-v\d+$/g, "");
  document.title = `${task} · Orebench`;
  byId("task").textContent = task;
  byId("recording").textContent = game.folder ? `Recording in ${game.folder}` : "Not recording";
  byId("recording").classList.toggle("on", Boolean(game.folder));
}

export function showScreen(game, screen) {
  paint(byId("view"), screen.view);
  paint(byId("pov"), screen.pov);
  const left = game.stepLimit - screen.steps;
  const seconds = Math.ceil(left / game.ticksPerSecond);
  byId("world").textContent =
    `Seed ${screen.seed}${game.variant === null ? "" : `, variant ${game.variant}`}`;
  byId("score").textContent = number(screen.score);
  byId("left").textContent = number(left);
  byId("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  if (game.milestones.length) {
    const marks = game.milestones.map((name, at) =>
      element("li", screen.milestones[at] && "reached", spoken(name)),
    );
    fill("milestones", ...marks);
  }
  if (screen.inventory) showInventory(screen.inventory);
  if (screen.hand) showHand(screen.hand);
  if ("compass" in screen) showCompass(screen.compass);
  for (const meter of byId("vitals").querySelectorAll("meter")) {
    if (!(meter.id in screen)) continue;
    meter.value = screen[meter.id];
    meter.nextSibling.textContent = Math.max(0, Math.ceil(screen[meter.id]));
    meter.parentNode.hidden = byId("vitals").hidden = false;
  }
}

function showInventory(inventory) {
  const held = Object.entries(inventory).filter(([, count]) => count);
  const items = held.map(([name, count]) => element("li", "", `${spoken(name)} `, element("b", "", count)));
  fill("inventory", ...(items.length ? items : [element("li", "faint", "empty")]));
}

function showHand({ item, damage, maxDamage }) {
  const name = { air: "nothing", none: "nothing", other: "not a tool" }[item] ?? spoken(item);
  fill("hand", maxDamage > 0 ? `${name}, ${maxDamage - damage + 1} uses left` : name);
}

function showCompass(angle) {
  const degrees = Math.round(Math.abs(angle));
  byId("compass").hidden = false;
  byId("needle").style.rotate = `${angle}deg`;
  byId("bearing").textContent = degrees ? `${degrees}° ${angle > 0 ? "right" : "left"}` : "ahead";
}

/** Say what a step changed. Commands fail silently in the world, which would puzzle a person. */
export function showNews(game, before, after, action) {
  const changes = Object.entries(after.inventory ?? {})
    .map(([name, count]) => [name, count - before.inventory[name]])
    .filter(([, change]) => change);
  for (const [name, change] of changes)
    announce(`${change > 0 ? "+" : "−"}${Math.abs(change)} ${spoken(name)}`);
  // Dense tasks pay a fraction on every step.
  if (after.score - before.score >= 1) announce(`Reward +${number(after.score - before.score)}`, "reward");
  const command = game.commands.find(({ name }) => name in action);
  if (command && !changes.length) {
    if (before.hand?.item !== after.hand?.item) announce(`In hand: ${byId("hand").textContent}`);
    else announce(`${command.title}: ${spoken(action[command.name])} had no effect`, "warning");
  }
}

function announce(text, className) {
  const line = element("li", className, text);
  line.addEventListener("animationend", () => line.remove());
  byId("news").append(line);
  if (byId("news").children.length > NEWS_LINES) byId("news").firstChild.remove();
}

/** Warn when this computer cannot keep the game's pace. */
export function showPace(game, ticksPerSecond) {
  byId("slow").hidden = ticksPerSecond > 0.9 * game.ticksPerSecond;
  byId("slow").textContent = `Only ${Math.round(ticksPerSecond)} steps a second. A smaller --size is faster.`;
}
