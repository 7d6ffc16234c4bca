// Which version of a personal question was read. The grader takes it from the id cell's saved output.
import { Draft } from "./draft.js";

export const ID_CELL = "student_id";
const SHOWN = /^Version \d+, for the id <(.+)>$/m;
const TYPED = /^student_id *= *(?:"(.*?)"|'(.*?)'|(\d+))/m;

export class Version {
  #id;
  /** What the id cell printed when it last showed a version. */
  #shown;

  constructor(key, idDraft) {
    this.#id = idDraft;
    this.#shown = new Draft(key, "");
  }

  get outputs() {
    return this.#shown.text ? [{ name: "stdout", output_type: "stream", text: this.#shown.text }] : [];
  }

  /** As the checker reads it: capitals, spaces and leading zeros make no difference. */
  get typed() {
    const [, ...forms] = this.#id.text.match(TYPED) ?? [];
    return forms.join("").toLowerCase().replace(/\s/g, "").replace(/^0+/, "");
  }

  /** What to tell with a download, if the id and the version that was read disagree. */
  get remark() {
    const [, read] = this.#shown.text.match(SHOWN) ?? [];
    if (!read) return this.typed && "You have not read your version here: press Run under your id.";
    if (read === this.typed) return "";
    return `You will be marked on the version that you read, for the id ${read}. For another id's, press Run under it.`;
  }

  ran(printed) {
    if (SHOWN.test(printed)) this.#shown.type(printed.slice(printed.search(SHOWN)));
  }

  opened(cell) {
    this.#shown.type("");
    this.ran([cell?.outputs?.[0]?.text ?? ""].flat().join(""));
  }
}
