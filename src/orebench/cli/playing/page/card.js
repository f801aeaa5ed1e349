// The card over the view whenever the game is not running. The style sheet picks its buttons by the mode.

import { byId, number } from "./dom.js";

const GUARD_MILLISECONDS = 500;

export const mode = () => document.body.dataset.mode;

export function setMode(name, headline = "", detail = "") {
  document.body.dataset.mode = name;
  byId("headline").textContent = headline;
  byId("detail").textContent = detail;
  for (const button of byId("commands").querySelectorAll("button")) {
    button.disabled = name !== "paused" && name !== "playing";
  }
}

export function showPause(screen) {
  setMode("paused", screen.steps ? "Paused" : "Ready", "The world waits until you play.");
  byId("resume").textContent = screen.steps ? "Resume" : "Play";
  byId("resume").focus({ preventScroll: true });
}

export function outcome(game, { score, steps, milestones, savedAs }) {
  const reached =
    milestones.length > 1
      ? `, with ${milestones.filter(Boolean).length} of ${milestones.length} milestones`
      : "";
  const saved = savedAs === null ? "" : ` Saved as episode ${savedAs} in ${game.folder}.`;
  return `Reward ${number(score)} at step ${number(steps)}${reached}.${saved}`;
}

export function showEnd(game, screen) {
  const terminated = screen.health <= 0 ? "You died" : "Task complete";
  const headline = { terminated, truncated: "Out of time", stopped: "Episode ended" }[screen.ending];
  setMode("ended", headline, outcome(game, screen));
  // The player may still be clicking and jumping, which must not dismiss the result.
  byId("next").disabled = byId("quit").disabled = true;
  setTimeout(() => {
    byId("next").disabled = byId("quit").disabled = false;
    byId("next").focus({ preventScroll: true });
  }, GUARD_MILLISECONDS);
}
