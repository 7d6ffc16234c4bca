// Python in a worker, so that an endless loop can be ended without harm to the page.

const TIME_LIMIT_SECONDS = 20;

export class Python {
  #sources;
  #worker;
  #isBusy = false;
  #queue = Promise.resolve();

  /** `sources` says where worker.js finds Pyodide, NumPy and the assignment's files. */
  constructor(sources) {
    this.#sources = sources;
  }

  /**
   * Give runner.py's report on the cells. Or throw an Error whose message is for the reader, and
   * whose `printed` is what the code had printed. `signal` stops this run, and no other.
   */
  run(cells, onProgress, signal) {
    onProgress(this.#isBusy ? "Waiting for another part to finish…" : "Running…");
    return new Promise((resolve, reject) => {
      signal.onabort = () => reject(new Error("Stopped."));
      this.#queue = this.#queue.then(() => signal.aborted || this.#runNow(cells, onProgress, signal).then(resolve, reject));
    });
  }

  async #runNow(cells, onProgress, signal) {
    if (!this.#worker) onProgress("Starting Python. This takes a few seconds…");
    let timer, printed;
    this.#isBusy = true;
    try {
      return await new Promise((resolve, reject) => {
        const fail = (message) => reject(Object.assign(new Error(message), { printed }));
        signal.onabort = () => fail("Stopped.");
        this.#worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
        this.#worker.onerror = () => fail("Python could not start. Check your connection and run again.");
        this.#worker.onmessage = ({ data }) => {
          if (data.report) return resolve(data.report);
          if (data.failure) return fail(data.failure);
          if (data.printed) return void (printed = data.printed);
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
      this.#isBusy = false;
    }
  }
}
