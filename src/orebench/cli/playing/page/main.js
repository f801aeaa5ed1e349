// Joins the game and connects the parts. It runs exactly while the view holds the pointer.

import { mode, outcome, setMode, showEnd, showPause } from "./card.js";
import { byId } from "./dom.js";
import { showCommands, showHelp, showSelected } from "./guide.js";
import { showNews, showPace, showScreen, showWorld } from "./hud.js";
import { Input } from "./input.js";
import { Link } from "./link.js";
import { keepPace } from "./pace.js";

const link = new Link();
const playing = () => mode() === "playing";
let game, input, screen;
let runs = 0;

function close(headline, detail) {
  if (mode() === "closed") return;
  setMode("closed", headline, detail);
  document.exitPointerLock?.();
}

const fail = (error) => close("Disconnected", error.message);
addEventListener("unhandledrejection", (event) => fail(event.reason));

async function send(route, action) {
  const after = await link.send(route, action);
  if (mode() === "closed") return;
  showScreen(game, after);
  if (action) showNews(game, screen, after, action);
  screen = after;
  if (screen.ending && mode() !== "ended") {
    showEnd(game, screen);
    document.exitPointerLock?.();
  }
}

async function open(route) {
  setMode("loading", "Loading");
  await send(route);
  if (mode() === "loading") showPause(screen);
}

async function capturePointer() {
  try {
    await byId("view").requestPointerLock();
  } catch {
    // Browsers refuse for about a second after Escape.
    byId("detail").textContent = "The browser did not hand over the mouse. Click again.";
  }
}

function start() {
  const run = ++runs; // A quick pause and resume must not leave two clocks running.
  setMode("playing");
  document.activeElement.blur();
  input.clear();
  const tick = () => send("step", input.take());
  keepPace(
    game.ticksPerSecond,
    () => playing() && run === runs,
    tick,
    (rate) => showPace(game, rate),
  );
}

function pause() {
  if (playing()) showPause(screen);
  document.exitPointerLock?.();
}

function listenToControls() {
  const whilePlaying = (type, listener) => addEventListener(type, (event) => playing() && listener(event));
  whilePlaying("mousemove", (event) => input.move(event.movementX, event.movementY));
  whilePlaying("mousedown", (event) => input.press(`Mouse${event.button}`));
  whilePlaying("mouseup", (event) => {
    input.release(`Mouse${event.button}`);
    event.preventDefault(); // A mouse's side buttons would leave the page.
  });
  whilePlaying("contextmenu", (event) => event.preventDefault());
  whilePlaying("keyup", (event) => input.release(event.code));
  whilePlaying("keydown", (event) => {
    if (event.code === "Escape" || event.code === "KeyP") pause();
    else if (event.metaKey)
      input.clear(); // macOS sends no releases while Command is down.
    else if (input.press(event.code, event.repeat)) event.preventDefault();
  });
  whilePlaying("blur", pause);
  whilePlaying("visibilitychange", () => document.hidden && pause());
  document.addEventListener("pointerlockchange", () => {
    if (document.pointerLockElement && mode() === "paused") start();
    else pause();
  });
}

function listenToCard() {
  byId("resume").addEventListener("click", capturePointer);
  byId("veil").addEventListener("click", (event) => {
    if (event.target === event.currentTarget && mode() === "paused") capturePointer();
  });
  byId("stop").addEventListener("click", () => send("stop"));
  byId("next").addEventListener("click", () => open("next"));
  byId("quit").addEventListener("click", async () => {
    const last = await link.send("quit");
    close("Goodbye", `${last.steps ? outcome(game, last) : ""} You can close this tab.`);
  });
  // Leaving ends the episode, so a slip of the finger gets a question first.
  addEventListener("beforeunload", (event) => {
    if (mode() !== "closed" && screen?.steps && !screen.ending) event.preventDefault();
  });

  const speed = byId("speed");
  speed.value = localStorage.getItem("degreesPerPixel") ?? speed.value;
  input.degreesPerPixel = speed.valueAsNumber;
  speed.addEventListener("input", () => {
    input.degreesPerPixel = speed.valueAsNumber;
    localStorage.setItem("degreesPerPixel", speed.value);
  });
}

async function main() {
  game = await link.join(fail);
  input = new Input(game, () => showSelected(input.selected));
  showWorld(game);
  showHelp(game);
  showCommands(game, (command, choice) => mode() === "paused" && send("step", input.order(command, choice)));
  showSelected(input.selected);
  listenToControls();
  listenToCard();
  await open("look");
}

main();
