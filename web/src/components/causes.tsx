import { useFreshness } from "../api/freshness";
import type { Cause } from "../causes";
import { count, qualifiedName, toneOf } from "../model";
import { href, referenceHref } from "../route";
import { Card, Mark } from "./basics";

const shownLimit = 6;
const foldedLimit = 200;

/** One row for each cause, so that a thousand objects with one fault do not hide the others. */
export function Causes({
  causes,
  partial,
  onShow,
}: {
  causes: Cause[];
  partial: boolean;
  onShow: (id: string) => void;
}) {
  const live = useFreshness().state === "live";
  const shown = causes.filter(({ finding }) => finding.severity !== "Info").slice(0, shownLimit);
  const folded = causes.slice(shown.length);
  const list = (some: Cause[]) => (
    <ul class="causes">
      {some.map(({ id, finding, at, objects }) => (
        <li key={id} class={toneOf(finding.severity)}>
          <div>
            <Mark text={finding.reason} tone={toneOf(finding.severity)} title={finding.severity} />
            <a href={referenceHref(at)}>
              <small>{at.kind}</small> {qualifiedName(at)}
            </a>
          </div>
          <p>
            {finding.message} {finding.reason === "HeldByBrake" && <a href={href("control-plane")}>See the brake</a>}
          </p>
          {objects.size > 0 && (
            <button type="button" onClick={() => onShow(id)}>
              {count(objects.size, "object")}
            </button>
          )}
        </li>
      ))}
    </ul>
  );
  const verdict = `${live ? "Nothing is wrong" : "Nothing was wrong when this was last live"}${partial ? " in what you may read" : ""}.`;
  return (
    <Card title="What is wrong">
      {shown.length > 0 ? list(shown) : <p class="muted">{verdict}</p>}
      {folded.length > 0 && (
        <details>
          <summary>{count(folded.length, folded[0]?.finding.severity === "Info" ? "note" : "further finding")}</summary>
          {list(folded.slice(0, foldedLimit))}
          {folded.length > foldedLimit && <p class="muted">The Finding filter below has the rest.</p>}
        </details>
      )}
    </Card>
  );
}
