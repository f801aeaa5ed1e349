// The connection to `orebench demos view`, and an episode whose steps are fetched as they are needed.

const RUNS_KEPT = 16;
const PICTURE_AXES = 3;

async function request(route) {
  const response = await fetch(route).catch(() => Promise.reject(new Error("orebench demos view has stopped.")));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const read = async (route) => (await request(route)).json();

export const isPicture = (field) => field.shape.length === PICTURE_AXES;

export class Episode {
  #runs = new Map();

  static async open(dataset, position) {
    const episode = Object.assign(new Episode(), await read(`episode/${position}`), { dataset, position });
    let sum = 0;
    episode.steps = episode.rewards.length;
    episode.returns = [0, ...episode.rewards.map((reward) => (sum += reward))];
    return episode;
  }

  /** The value of each of the dataset's fields. */
  async at(step) {
    const { run } = this.dataset;
    const start = step - (step % run);
    const wanted = this.#run(start);
    if (start + run <= this.steps) this.#run(start + run).catch(() => {});
    return (await wanted).map((values) => {
      const size = values.length / run;
      return values.subarray((step - start) * size, (step - start + 1) * size);
    });
  }

  #run(start) {
    const run = this.#runs.get(start) ?? this.#fetch(start);
    this.#runs.delete(start);
    this.#runs.set(start, run);
    if (this.#runs.size > RUNS_KEPT) this.#runs.delete(this.#runs.keys().next().value);
    return run;
  }

  async #fetch(start) {
    const buffer = await (await request(`steps/${this.position}/${start}`)).arrayBuffer();
    let offset = 0;
    return this.dataset.fields.map((field) => {
      const count = field.shape.reduce((product, side) => product * side, this.dataset.run);
      const values = new (isPicture(field) ? Uint8ClampedArray : Float64Array)(buffer, offset, count);
      offset += values.byteLength;
      return values;
    });
  }
}
