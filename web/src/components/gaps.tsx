import type { Gap } from "../api/types";
import { qualifiedName } from "../model";
import { Note } from "./basics";

/** Lists what Prism could not see, inside a list of notes. */
export function Gaps({ gaps }: { gaps: Gap[] }) {
  return (
    <>
      {gaps.map(({ reason, message, remedy, objects = [], furtherObjects }) => {
        const names = objects.map((object) => `${object.kind} ${qualifiedName(object)}`).join(", ");
        return (
          <Note key={reason + message} tone="warn" label="Could not tell">
            {message} {names && `${names}${furtherObjects ? ` and ${furtherObjects} more` : ""}.`} {remedy}
          </Note>
        );
      })}
    </>
  );
}

/** Returns the warnings that do not repeat a gap. */
export const otherWarnings = (warnings: string[], gaps: Gap[]) =>
  warnings.filter((warning) => !gaps.some(({ message }) => warning.startsWith(message.replace(/\.$/, ""))));
