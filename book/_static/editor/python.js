// Python in a worker, so that an endless loop can be ended without harm to the page.

const TIME_LIMIT_SECONDS = 20;

export class Python {
  #sources;
  #worker;
  #abandon;
  #queue = Promise.resolve();

  /** `sources` says where worker.js finds Pyodide, NumPy and the assignment's files. */
  constructor(sources) {
    this.#sources = sources;
  }

  /** Give runner.py's report on the cells, or throw an Error whose message is for the reader. */
  run(cells, onProgress) {
    onProgress(this.#abandon ? "Waiting for another part to finish…" : "Running…");
    const report = this.#queue.then(() => this.#runNow(cells, onProgress));
    this.#queue = report.catch(() => {});
    return report;
  }

  stop() {
    this.#abandon?.("Stopped.");
  }

  async #runNow(cells, onProgress) {
    if (!this.#worker) onProgress("Starting Python. This takes a few seconds…");
    let timer;
    try {
      return await new Promise((resolve, reject) => {
        const fail = (message) => reject(new Error(message));
        this.#abandon = fail;
        this.#worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
        this.#worker.onerror = () => fail("Python could not start. Check your connection and run again.");
        this.#worker.onmessage = ({ data }) => {
          if (data.report) return resolve(data.report);
          if (data.failure) return fail(data.failure);
          onProgress(data.progress);
          // The reader's time begins only once all has loaded.
          const message = `Stopped after ${TIME_LIMIT_SECONDS} seconds. Is there a loop that never ends, here or in a part above?`;
          if (data.running) timer = setTimeout(fail, 1000 * TIME_LIMIT_SECONDS, message);
        };
        this.#worker.postMessage({ sources: this.#sources, cells });
      });
    } catch (error) {
      this.#worker?.terminate();
      this.#worker = undefined;
      throw error;
    } finally {
      clearTimeout(timer);
      this.#abandon = undefined;
    }
  }
}
