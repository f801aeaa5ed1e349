// The connection to `orebench play`.

const GONE = "orebench play has stopped, or another tab has taken over.";

async function request(route, options) {
  const response = await fetch(route, options).catch(() => Promise.reject(new Error(GONE)));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export class Link {
  #player;
  #latest = Promise.resolve();

  /** Take the controls. `onLost` is called once this tab no longer has them. */
  async join(onLost) {
    const response = await request("join", { method: "POST" });
    this.#player = response.headers.get("Player");
    // The reply stays open for as long as this tab plays, which is how each side notices the other's end.
    response.body
      .pipeTo(new WritableStream())
      .catch(() => {})
      .then(() => this.#latest)
      .then(() => onLost(new Error(GONE)));
    return (await request("description")).json();
  }

  /** The screen after a request. Requests go one at a time, so they arrive in order. */
  send(route, body = {}) {
    const options = { method: "POST", headers: { Player: this.#player }, body: JSON.stringify(body) };
    const screen = this.#latest.then(async () => unpack(await (await request(route, options)).arrayBuffer()));
    this.#latest = screen.catch(() => {});
    return screen;
  }
}

function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const status = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  let offset = 4 + length;
  const [view, pov] = status.shapes.map(([height, width]) => {
    const rgb = new Uint8Array(buffer, offset, height * width * 3);
    offset += rgb.length;
    return { height, width, rgb };
  });
  return { ...status, view, pov };
}
