import type { ComponentChildren } from "preact";
import { useEffect, useId } from "preact/hooks";
import type { Condition, Finding, PolicyReference, TargetCluster } from "../api/types";
import { conditionOf, referenceId, replicasOf, said, symbols, type Tone, toneOf, words } from "../model";
import { policyHref } from "../route";

export function Tag({ text, tone = toneOf(text) }: { text: string; tone?: Tone }) {
  return <span class={`tag ${tone}`}>{said(text)}</span>;
}

/** A word with its shape, such as a health or a severity. */
export function Mark({ text, tone = toneOf(text), title }: { text: string; tone?: Tone; title?: string }) {
  return (
    <span class={`mark ${tone}`} title={title}>
      <span aria-hidden="true">{symbols[tone]}</span> {said(text)}
    </span>
  );
}

export function Heading({ title, above, children }: { title: string; above?: string; children?: ComponentChildren }) {
  useEffect(() => {
    document.title = `${title} · Prism`;
  }, [title]);
  return (
    <div class="heading">
      {above && <p class="muted">{above}</p>}
      <h1>{title}</h1>
      {children}
    </div>
  );
}

export function Card({
  title,
  extra,
  children,
}: {
  title: string;
  extra?: ComponentChildren;
  children: ComponentChildren;
}) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {extra}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** A number with its label. With onClick it is a toggle. */
export function Stat({
  label,
  value,
  tone = "plain",
  pressed,
  onClick,
}: {
  label: string;
  value: number;
  tone?: Tone;
  pressed?: boolean;
  onClick?: () => void;
}) {
  const className = `stat ${value ? tone : "plain"}`;
  const content = (
    <>
      <span>{said(label)}</span> <strong>{value.toLocaleString("en")}</strong>
    </>
  );
  return onClick ? (
    <button type="button" class={className} aria-pressed={pressed} onClick={onClick}>
      {content}
    </button>
  ) : (
    <div class={className}>{content}</div>
  );
}

export function Note({ tone, label, children }: { tone: Tone; label: string; children: ComponentChildren }) {
  return (
    <li class={`note ${tone}`}>
      <strong>{label}</strong> <span>{children}</span>
    </li>
  );
}

export function Findings({ findings, prefix = "" }: { findings?: Finding[]; prefix?: string }) {
  if (!findings?.length) return null;
  return (
    <ul class="notes" aria-label="Findings">
      {findings.map(({ severity, reason, message, ignored }) => (
        <Note
          key={reason + message}
          tone={ignored ? "plain" : toneOf(severity)}
          label={`${prefix}${ignored ? "Ignored" : severity}: ${reason}`}
        >
          {message}
        </Note>
      ))}
    </ul>
  );
}

export function Conditions({ conditions }: { conditions?: Condition[] }) {
  return (
    <>
      {conditions?.map(({ type, status, message }) => (
        <span key={type} class="muted" title={message}>
          {status === "True" ? `✓ ${said(type)}` : words(status === "False" ? `Not${type}` : `${type}Unknown`)}
        </span>
      ))}
    </>
  );
}

export function PolicyLink({ policy }: { policy?: PolicyReference }) {
  if (!policy) return <span class="muted">none</span>;
  return (
    <>
      <a href={policyHref(policy)} title={referenceId(policy)}>
        {policy.name}
      </a>
      {!policy.namespace && <small class="scope">cluster-wide</small>}
    </>
  );
}

export function ClusterTags({ clusters = [], limit = 4 }: { clusters?: TargetCluster[]; limit?: number }) {
  if (clusters.length === 0) return <span class="muted">none</span>;
  const isTroubled = (cluster: TargetCluster) => ["bad", "warn"].includes(toneOf(conditionOf(cluster)));
  // Where not all fit, trouble must not hide behind "more".
  const ordered =
    clusters.length > limit ? [...clusters.filter(isTroubled), ...clusters.filter((c) => !isTroubled(c))] : clusters;
  return (
    <span class="tags">
      {ordered.slice(0, limit).map((cluster) => {
        const condition = conditionOf(cluster);
        const troubled = isTroubled(cluster);
        return (
          <span key={cluster.name} class={`tag ${troubled ? toneOf(condition) : "plain"}`} title={words(condition)}>
            {troubled && `${symbols[toneOf(condition)]} `}
            {cluster.name} {replicasOf(cluster)}
          </span>
        );
      })}
      {clusters.length > limit && <small>+{clusters.length - limit} more</small>}
    </span>
  );
}
