import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

/** Shows the first few of a long list, and further ones on request. `children` draws those that are shown. */
export function FirstFew<T>({
  items,
  few,
  children,
}: {
  items: T[];
  few: number;
  children: (shown: T[]) => ComponentChildren;
}) {
  const [limit, setLimit] = useState(few);
  const hidden = items.length - limit;
  return (
    <>
      {children(items.slice(0, limit))}
      {hidden > 0 && (
        <button type="button" class="more" onClick={() => setLimit(limit + Math.max(limit, 50))}>
          and {hidden.toLocaleString("en")} more
        </button>
      )}
    </>
  );
}
