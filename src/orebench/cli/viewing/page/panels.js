// Draws one step: its pictures, action, inventory and other fields, and the episode's return over time.

import { byId, element, number, spoken } from "./dom.js";
import { isPicture } from "./source.js";

const MOST_WRITTEN = 8;
const INVENTORY = "inventory/";
const canvases = new Map();

export function prepare(dataset) {
  const pictures = dataset.fields.filter(isPicture);
  for (const field of pictures) {
    const [height, width] = field.shape;
    canvases.set(field, Object.assign(element("canvas"), { width, height }));
    const caption = pictures.length > 1 ? [element("figcaption", "faint", field.name)] : [];
    byId("pictures").append(element("figure", "", canvases.get(field), ...caption));
  }
}

export function showStep(episode, step, values) {
  const lists = { action: [], inventory: [], observation: [] };
  const isLast = step === episode.steps;
  episode.dataset.fields.forEach((field, at) => {
    const value = values[at];
    if (isPicture(field)) {
      canvases.get(field).getContext("2d").putImageData(new ImageData(value, field.shape[1]), 0, 0);
    } else if (field.group === "observation" && field.name.startsWith(INVENTORY) && value.length === 1) {
      lists.inventory.push(...(value[0] ? [labelled(field.name.slice(INVENTORY.length), value[0])] : []));
    } else if (field.group === "observation" || !isLast) {
      lists[field.group].push(chip(field, value));
    }
  });
  if (isLast) lists.action.push(element("li", "off", episode.terminated ? "terminated" : "truncated"));
  if (!lists.inventory.length && episode.dataset.fields.some(({ name }) => name.startsWith(INVENTORY)))
    lists.inventory.push(element("li", "off", "empty"));
  for (const [id, items] of Object.entries(lists)) byId(id).replaceChildren(...items);
  byId("reward").textContent = isLast ? "–" : number(episode.rewards[step]);
  byId("score").textContent = number(episode.returns[step]);
  byId("step").textContent = number(step);
}

function labelled(name, text, className = "") {
  return element("li", className, `${spoken(name)} `, element("b", "", text));
}

function chip(field, value) {
  const name = field.name.replace(/^equipped_items\//, "").replaceAll("/", " ");
  const isAction = field.group === "action";
  if (field.names) {
    const choice = field.names[value[0] - field.start] ?? String(value[0]);
    return labelled(name, spoken(choice), isAction ? (choice === "none" ? "wide off" : "wide on") : "");
  }
  if (isAction && field.choices === 2 && name !== "value") return element("li", value[0] ? "on" : "off", name);
  if (value.length > MOST_WRITTEN) {
    // A power of two, so that the scale seldom changes from step to step.
    const reach = 2 ** Math.ceil(Math.log2(Math.max(0.25, ...value.map(Math.abs).filter(Number.isFinite))));
    return element("li", "wide", `${name} `, element("span", "faint", `±${number(reach)}`), bars(value, reach));
  }
  return labelled(name, [...value].map(number).join(", "), value.length > 1 ? "wide" : "");
}

function bars(values, reach) {
  const canvas = Object.assign(element("canvas"), { width: values.length * 8, height: 128 });
  const pen = canvas.getContext("2d");
  pen.fillStyle = getComputedStyle(byId("returns")).color;
  values.forEach((value, at) => pen.fillRect(at * 8, 64, 6, (-64 * value) / reach));
  return canvas;
}

export function showReturns({ returns, steps }) {
  const canvas = byId("returns");
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side * devicePixelRatio);
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  const [low, high] = [Math.min, Math.max].map((pick) => returns.reduce((a, b) => pick(a, b)));
  const y = (value) => height - 2 - ((value - low) / (high - low || 1)) * (height - 4);
  pen.strokeStyle = getComputedStyle(canvas).color;
  pen.lineWidth = 2 * devicePixelRatio;
  returns.forEach((value, step) => {
    const x = (step / (steps || 1)) * (width - 2) + 1;
    pen.lineTo(x, y(returns[step - 1] ?? 0));
    pen.lineTo(x, y(value));
  });
  pen.stroke();
}
