import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Mistake } from "../api/client";
import { useChangeOfFiles, useFiles } from "../api/files";
import { onFiles } from "../api/login";
import { useSimulation } from "../api/simulation";
import type { PropagationPreviewStatus } from "../api/types";
import { Answer } from "../components/answer";
import { Card, Empty, Heading, Note } from "../components/basics";
import { Editor } from "../components/editor";
import { NamespaceField } from "../components/filters";
import { FirstFew } from "../components/more";
import { Simulated } from "../components/simulated";
import { Unavailable } from "../components/status";
import { askedDraft, type Draft, isDraftStored, readDraft, writeDraft } from "../draft";
import { type Route, refine } from "../route";

const example = `apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: web
spec:
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
  placement:
    clusterAffinity:
      clusterNames: [member1]`;

const noMistakes: Mistake[] = [];

export function Preview({ query }: Route) {
  const { value: files, error } = useFiles();
  if (onFiles && !files) return <Unavailable error={error} />;
  if (!files?.baseRef) return <OfText query={query} />;
  return <OfRevision query={query} baseRef={files.baseRef} />;
}

/** Shows what the work tree changes, or with a draft under way, what that would do on top. */
function OfRevision({ query, baseRef }: { query: Route["query"]; baseRef: string }) {
  const [editing, setEditing] = useState(() => readDraft().text !== "");
  const { value, error } = useChangeOfFiles();
  const tabs = (
    <div class="tabs">
      <button type="button" aria-pressed={!editing} onClick={() => setEditing(false)}>
        The work tree against {baseRef}
      </button>
      <button type="button" aria-pressed={editing} onClick={() => setEditing(true)}>
        A further change
      </button>
    </div>
  );
  if (editing) return <OfText query={query}>{tabs}</OfText>;
  return (
    <>
      <Heading title="Preview" />
      {tabs}
      {value ? <Answer status={value} included /> : <Unavailable error={error} />}
    </>
  );
}

function Mistakes({ mistakes }: { mistakes: Mistake[] }) {
  return (
    <div class="card" role="alert">
      <h2>This cannot be previewed</h2>
      <FirstFew items={mistakes} few={5}>
        {(shown) => (
          <ul class="notes">
            {shown.map(({ line, message }) => (
              <Note key={line + message} tone="bad" label={`Line ${line}`}>
                {message}
              </Note>
            ))}
          </ul>
        )}
      </FirstFew>
    </div>
  );
}

function TooLarge({ message }: { message: string }) {
  // The API server's own refusal gives only a number of bytes.
  const bytes = Number(/limit is (\d+)/.exec(message)?.[1]);
  return (
    <div class="card" role="alert">
      <Empty title="This change is too large to preview">
        <p>{bytes ? `A preview takes at most ${bytes / 2 ** 20} MiB.` : message}</p>
        <p>
          Preview it in parts, or compare files with <code>kubectl prism diff --base</code>, which has no limit.
        </p>
      </Empty>
    </div>
  );
}

function OfText({ query, children }: { query: Route["query"]; children?: ComponentChildren }) {
  const [draft, setDraft] = useState(() => ({
    ...readDraft(),
    ...(query.namespace && { namespace: query.namespace }),
    ...(query.action === "delete" && { deleting: true }),
  }));
  const [asked, setAsked] = useState(askedDraft.get);
  const { text, namespace, deleting } = draft;
  const source = asked && { text: asked.text, namespace: asked.namespace, delete: asked.deleting };
  const preview = useSimulation<PropagationPreviewStatus>("PropagationPreview", source && { source }, {
    namespace: (asked ?? draft).namespace,
    askedAt: asked?.at,
  });
  const { error, warnings } = preview;
  const change = (part: Partial<Draft>) => {
    // The draft keeps these from now on, and the address must not undo that at a reload.
    if (part.namespace || "deleting" in part) refine({ namespace: "", action: "" });
    const next = { ...readDraft(), namespace, deleting, ...part };
    writeDraft(next);
    setDraft(next);
  };
  const run = () => {
    // The last keystroke may not have been rendered yet.
    const now = { ...readDraft(), namespace, deleting, at: Date.now() };
    askedDraft.set(now);
    setAsked(now);
  };
  const edited = asked?.text !== text || asked.namespace !== namespace || asked.deleting !== deleting;
  const answer = () => {
    if (error?.mistakes.length) return <Mistakes mistakes={error.mistakes} />;
    if (error?.code === 413) return <TooLarge message={error.message} />;
    const caveats = [...(edited ? ["The change was edited after this answer. Preview it again."] : []), ...warnings];
    const idle = (
      <div class="card">
        <Empty title="See a change before you make it">
          <p>Paste policies, overrides, workloads or Clusters. Nothing is stored and nothing changes.</p>
        </Empty>
      </div>
    );
    return (
      <Simulated simulation={preview} idle={idle}>
        {(status) => <Answer status={status} caveats={caveats} />}
      </Simulated>
    );
  };
  return (
    <>
      <Heading title="Preview">
        <NamespaceField
          value={namespace}
          known={[]}
          placeholder="default"
          onChange={(chosen) => change({ namespace: chosen || "default" })}
        />
      </Heading>
      {children}
      <div class="split editor">
        <Card title="Change">
          <div class="tabs">
            <button type="button" aria-pressed={!deleting} onClick={() => change({ deleting: false })}>
              Apply
            </button>
            <button type="button" aria-pressed={deleting} onClick={() => change({ deleting: true })}>
              Delete
            </button>
          </div>
          <Editor
            text={text}
            example={example}
            mistakes={error?.mistakes ?? noMistakes}
            onChange={(typed) => change({ text: typed })}
            onSubmit={run}
          />
          {!isDraftStored() && (
            <small>This text may hold a Secret, or is very long, so a reload will not keep it.</small>
          )}
          <div class="pager">
            <small>Ctrl+Enter</small>
            <button type="button" class="primary" onClick={run}>
              Preview
            </button>
          </div>
        </Card>
        <div class="stack">{answer()}</div>
      </div>
    </>
  );
}
