import type { ComponentChildren } from "preact";
import { symbols, type Tone } from "../model";

/** The colour of a verdict. Only a pass is green. */
export const toneOfVerdict = (verdict?: string): Tone =>
  verdict === "Pass" ? "good" : verdict === "Fail" ? "bad" : "warn";

/** The server's own line on an answer, which comes before all else. */
export function Headline({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <p class={`headline ${tone}`}>
      <span aria-hidden="true">{symbols[tone]}</span>
      <strong>{children}</strong>
    </p>
  );
}

export function Assumptions({ assumptions }: { assumptions?: string[] }) {
  return assumptions?.length ? <small>Assumed: {assumptions.join(" ")}</small> : null;
}
