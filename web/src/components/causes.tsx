import { useContext } from "preact/hooks";
import { IsLive } from "../api/freshness";
import { onFiles } from "../api/login";
import type { CheckReport, Problem, PropagationReportStatus } from "../api/types";
import { count, qualifiedName, toneOf } from "../model";
import { href, referenceHref } from "../route";
import { Card, Mark } from "./basics";
import { Gaps } from "./gaps";

/** So many rows are unfolded. Errors may have more, as the rest must hide nothing worse. */
const shownRows = 6;
const shownErrors = 15;

/** The report of a check, with one row for each cause, so that many objects with one fault do not hide the others. */
export function Causes({
  report: { verdict, gaps = [], objects },
  check,
  onShow,
}: {
  report: PropagationReportStatus;
  check: CheckReport;
  onShow: (id: string) => void;
}) {
  const live = useContext(IsLive);
  const { problems = [], furtherProblems = 0, errors, warnings, infos, ignored, policies } = check;
  const shown = problems.filter(
    ({ finding: { severity } }, index) =>
      severity !== "Info" && index < (severity === "Error" ? shownErrors : shownRows),
  );
  const folded = problems.filter((problem) => !shown.includes(problem));
  const list = (some: Problem[]) => (
    <ul class="causes">
      {some.map((problem) => (
        <Cause key={problem.id} problem={problem} onShow={onShow} />
      ))}
    </ul>
  );
  const found = `${count(errors, "error")}, ${count(warnings, "warning")}, ${infos} info`;
  const checked = `${count(objects, "object")} and ${count(policies, "policy", "policies")}`;
  return (
    <Card
      title="What is wrong"
      extra={<span class="muted">{`${found} in ${checked}${ignored ? `; ${ignored} ignored` : ""}`}</span>}
    >
      {shown.length > 0 && list(shown)}
      {shown.length === 0 && verdict === "Pass" && (
        <p class="muted">
          {onFiles
            ? "Nothing is wrong in the files."
            : live
              ? "Nothing is wrong."
              : "Nothing was wrong when this was last live."}
        </p>
      )}
      {gaps.length > 0 && (
        <ul class="notes">
          <Gaps gaps={gaps} />
        </ul>
      )}
      {folded.length > 0 && (
        <details>
          <summary>
            {count(folded.length + furtherProblems, folded[0]?.finding.severity === "Info" ? "note" : "further cause")}
          </summary>
          {list(folded)}
          {furtherProblems > 0 && <p class="muted">The Finding filter below has the rest.</p>}
        </details>
      )}
    </Card>
  );
}

function Cause({
  problem: { id, finding, resource, objects },
  onShow,
}: {
  problem: Problem;
  onShow: (id: string) => void;
}) {
  return (
    <li class={toneOf(finding.severity)}>
      <div>
        <Mark text={finding.reason} tone={toneOf(finding.severity)} title={finding.severity} />
        <a href={referenceHref(resource)}>
          <small>{resource.kind}</small> {qualifiedName(resource)}
        </a>
      </div>
      <p>
        {finding.message} {finding.reason === "HeldByBrake" && <a href={href("control-plane")}>See the brake</a>}
      </p>
      {objects > 0 && (
        <button type="button" onClick={() => onShow(id)}>
          {count(objects, "object")}
        </button>
      )}
    </li>
  );
}
