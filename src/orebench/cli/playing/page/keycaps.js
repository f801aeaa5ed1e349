// Labels for keys, which are bound by position and so differ between keyboard layouts.

import { element } from "./dom.js";

const NAMES = { Mouse0: "Left click", Mouse2: "Right click", ShiftLeft: "Shift" };
const letters = new Map();

export function keycap(code) {
  const cap = element("kbd", "", letters.get(code) ?? NAMES[code] ?? code.replace(/^(Key|Digit)/, ""));
  cap.dataset.code = code;
  return cap;
}

function learn(code, letter) {
  if (!code.startsWith("Key") || letter.length !== 1) return;
  letters.set(code, letter.toUpperCase());
  for (const cap of document.querySelectorAll(`kbd[data-code="${code}"]`))
    cap.textContent = letters.get(code);
}

// Chromium tells the layout. Elsewhere, a label is put right when its key is first pressed.
navigator.keyboard?.getLayoutMap().then(
  (layout) => layout.forEach((letter, code) => learn(code, letter)),
  () => {},
);
addEventListener("keydown", (event) => event.altKey || learn(event.code, event.key));
