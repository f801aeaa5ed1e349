// The controls on screen: the help, a button for every choice, and the bar that the digits pick from.

import { byId, element, spoken } from "./dom.js";
import { keycap } from "./keycaps.js";

const choiceLabel = (choice, index) => [
  keycap(`Digit${index + 1}`),
  choice === "air" ? "empty hand" : spoken(choice),
];

export function showHelp(game) {
  const rows = game.held.map(({ name, codes }) => [name, codes.map(keycap)]);
  rows.push(["look", ["Mouse", "Arrows"].map(keycap)], ["pause", ["Esc", "KeyP"].map(keycap)]);
  if (game.commands.length > 1) rows.push(["pick a list", game.commands.map(({ code }) => keycap(code))]);
  if (game.commands.length) {
    const most = Math.max(...game.commands.map(({ choices }) => choices.length));
    rows.push(["use a choice", [keycap(most > 1 ? `1–${most}` : "1")]]);
  }
  if (game.commands.some(({ name }) => name === "place")) rows.push(["place again", [keycap("Mouse2")]]);
  byId("keys").append(
    ...rows.map(([name, caps]) => element("div", "", element("dt", "", name), element("dd", "", ...caps))),
  );
  byId("shuffled").hidden = game.variant === null;
}

export function showCommands(game, onChoose) {
  if (!game.commands.length) return;
  const panel = byId("commands");
  for (const { name, code, title, hint, choices } of game.commands) {
    const buttons = choices.map((choice, index) => {
      const button = element("button", "", ...choiceLabel(choice, index));
      button.dataset.choice = choice;
      button.addEventListener("click", () => onChoose(name, choice));
      return button;
    });
    const heading = element("h3", "", keycap(code), title);
    const section = element(
      "section",
      "",
      heading,
      element("div", "chips", ...buttons),
      element("p", "faint", hint),
    );
    section.dataset.command = name;
    panel.append(section);
  }
  panel.append(element("p", "faint", "While paused, click a choice to spend one step on it."));
  panel.hidden = byId("hotbar").hidden = false;
}

export function showSelected(command) {
  if (!command) return;
  for (const section of byId("commands").querySelectorAll("section")) {
    section.classList.toggle("selected", section.dataset.command === command.name);
  }
  const choices = command.choices.map((choice, index) => element("span", "", ...choiceLabel(choice, index)));
  byId("hotbar").replaceChildren(element("strong", "", command.title), ...choices);
}
