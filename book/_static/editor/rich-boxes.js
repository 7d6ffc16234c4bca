// CodeMirror for code, and markdown-it for prose. The build bundles this file with them.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { tex } from "@mdit/plugin-tex";
import MarkdownIt from "markdown-it";

/** Returns a function that replaces the box's text. */
export function codeBox({ parent, text, label, onRun, onChange }) {
  const runKeys = ["Mod-Enter", "Ctrl-Enter", "Shift-Enter"].map((key) => ({
    key,
    run() {
      onRun();
      return true;
    },
  }));
  const extensions = [
    keymap.of([...runKeys, indentWithTab, ...defaultKeymap, ...historyKeymap]),
    python(),
    indentUnit.of("    "),
    indentOnInput(),
    bracketMatching(),
    history(),
    lineNumbers(),
    syntaxHighlighting(classHighlighter),
    EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": "editor-help", tabindex: "0" }),
    EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
  ];
  const view = new EditorView({ parent, doc: text, extensions });
  // A new state, since undo must not reach back past a draft that came from another tab or a file.
  return (doc) => view.setState(EditorState.create({ doc, extensions }));
}

const markdown = new MarkdownIt().disable("image").use(tex, {
  allowInlineWithSpace: true,
  render: (formula, isDisplayed) => markdown.utils.escapeHtml(isDisplayed ? `\\[${formula}\\]` : `\\(${formula}\\)`),
});

/** HTML stays as it was typed, and maths is left for MathJax. */
export function showProse(parent, text) {
  parent.innerHTML = markdown.render(text);
}
