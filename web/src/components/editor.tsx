import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Mistake } from "../api/client";

const markLimit = 200;

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "2px solid var(--primary)", outlineOffset: "-2px" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { border: "0", background: "var(--line)", color: "var(--text)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": { background: "var(--surface)", borderColor: "var(--border)" },
  // The usual underline is an inline image, which the page's security policy forbids.
  ".cm-lintRange-error": { backgroundImage: "none", textDecoration: "underline wavy #e5484d" },
});

const colours = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), color: "var(--primary)" },
  { tag: tags.comment, color: "var(--muted)" },
]);

/** Left to itself, the browser would copy the replaced text's style inline, which the security policy forbids. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

/** Edits YAML, and marks the lines at which the server found mistakes. It reads nothing itself. */
export function Editor(props: {
  text: string;
  example: string;
  mistakes: Mistake[];
  onChange: (text: string) => void;
  onSubmit: () => void;
}) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  const latest = useRef(props);
  latest.current = props;
  useLayoutEffect(() => {
    // In a shadow root, CodeMirror's styles need no <style> element, which the security policy forbids too.
    const root = host.current?.attachShadow({ mode: "open" });
    const submit = () => {
      latest.current.onSubmit();
      return true;
    };
    view.current = new EditorView({
      root,
      parent: root,
      doc: latest.current.text,
      extensions: [
        lineNumbers(),
        history(),
        yaml(),
        theme,
        syntaxHighlighting(colours),
        placeholder(latest.current.example),
        keymap.of([{ key: "Mod-Enter", run: submit }, ...defaultKeymap, ...historyKeymap]),
        EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
        EditorView.contentAttributes.of({ "aria-label": "YAML", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && latest.current.onChange(`${state.doc}`)),
      ],
    });
    return () => view.current?.destroy();
  }, []);
  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const { doc } = editor.state;
    const marks = props.mistakes.slice(0, markLimit).map(({ line, message }) => {
      const { from, to } = doc.line(Math.min(line, doc.lines));
      return { from, to, message, severity: "error" as const };
    });
    editor.dispatch(setDiagnostics(editor.state, marks));
    if (marks[0]) editor.dispatch({ effects: EditorView.scrollIntoView(marks[0].from, { y: "center" }) });
  }, [props.mistakes]);
  return <div ref={host} class="editor-host" />;
}
