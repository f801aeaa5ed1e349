// Turns mouse and key events into one action a tick.

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const ARROW_DEGREES = 5;

export class Input {
  degreesPerPixel;
  /** The command whose choices the digits pick. */
  selected;
  #game;
  #onSelect;
  #placed;
  #down = new Set();
  #holds = new Map();
  #orders = [];
  #turn = [0, 0];

  constructor(game, onSelect) {
    this.#game = game;
    this.#onSelect = onSelect;
    this.selected = game.commands[0];
    const blocks = game.commands.find(({ name }) => name === "place")?.choices ?? [];
    this.#placed = blocks.includes("dirt") ? "dirt" : blocks[0];
    this.clear();
  }

  /** Forget everything: the release of a key goes unheard once the page has lost the keyboard. */
  clear() {
    this.#down.clear();
    this.#orders = [];
    this.#turn = [0, 0];
    for (const { name } of this.#game.held) this.#holds.set(name, { held: false, changes: [] });
    for (const code in ARROWS) this.#holds.set(code, { held: false, changes: [] });
  }

  /** `code` is a key's position, or Mouse0 to Mouse2. Returns whether the game uses it. */
  press(code, repeated = false) {
    const command = this.#game.commands.find((command) => command.code === code);
    const digit = /^(?:Digit|Numpad)([1-9])$/.exec(code)?.[1];
    if (command) {
      this.selected = command;
      this.#onSelect();
    } else if (digit) {
      const choice = this.selected?.choices[digit - 1];
      if (choice && !repeated) this.#orders.push(this.order(this.selected.name, choice));
    } else if (code === "Mouse2") {
      if (this.#placed) this.#orders.push({ place: this.#placed });
    } else {
      this.#down.add(code);
      return this.#noteChange(code);
    }
    return true;
  }

  release(code) {
    this.#down.delete(code);
    this.#noteChange(code);
  }

  move(right, down) {
    this.#turn[0] += down * this.degreesPerPixel;
    this.#turn[1] += right * this.degreesPerPixel;
  }

  /** The action for one choice of a command. */
  order(command, choice) {
    if (command === "place") this.#placed = choice;
    return { [command]: choice };
  }

  /** The next tick's action. Each press and each release gets a tick, however short it was. */
  take() {
    const action = { ...this.#orders.shift() };
    for (const [name, hold] of this.#holds) {
      hold.held = hold.changes.shift() ?? hold.held;
      if (!hold.held) continue;
      if (name in ARROWS) ARROWS[name].forEach((sign, axis) => (this.#turn[axis] += sign * ARROW_DEGREES));
      else action[name] = 1;
    }
    const { maxTurn } = this.#game;
    action.camera = this.#turn.map((degrees) => Math.max(-maxTurn, Math.min(maxTurn, degrees)));
    this.#turn = this.#turn.map((degrees, axis) => degrees - action.camera[axis]);
    return action;
  }

  #noteChange(code) {
    const { name, codes } = this.#game.held.find(({ codes }) => codes.includes(code)) ?? {
      name: code,
      codes: [code],
    };
    const hold = this.#holds.get(name);
    if (!hold) return false;
    const held = codes.some((code) => this.#down.has(code));
    if (held !== (hold.changes.at(-1) ?? hold.held)) hold.changes.push(held);
    return true;
  }
}
