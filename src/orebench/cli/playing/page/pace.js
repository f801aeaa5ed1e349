// The game's clock.

const TICKS_MEASURED = 60;

/** Await `tick` at a steady rate while `running()`, telling `onRate` now and then what was achieved. */
export async function keepPace(ticksPerSecond, running, tick, onRate) {
  const period = 1000 / ticksPerSecond;
  let due = performance.now();
  let measuredFrom = due;
  for (let count = 1; running(); count++) {
    await tick();
    // Deadlines keep timer errors from adding up. Time that was lost stays lost, so the game never races.
    due = Math.max(due + period, performance.now());
    await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    if (count % TICKS_MEASURED === 0) {
      onRate((1000 * TICKS_MEASURED) / (due - measuredFrom));
      measuredFrom = due;
    }
  }
}
