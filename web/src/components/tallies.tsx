import type { ComponentProps } from "preact";
import { useMemo } from "preact/hooks";
import { collections, whereAll } from "../api/client";
import { useLive } from "../api/hooks";
import type { EffectiveBinding } from "../api/types";
import { type Tone, worstFirst } from "../model";
import { refine } from "../route";
import { Card, Empty, Stat } from "./basics";
import { Unavailable } from "./status";
import { ObjectTable } from "./tables";

/** A count of the server's, and the field selector for the objects behind it. */
export interface Tally {
  label: string;
  value?: number;
  tone?: Tone;
  fields: Record<string, string>;
}

const idOf = ({ label }: Tally) => label.toLowerCase().replaceAll(" ", "-");

/** Shows counts, and the objects behind the one that `show` names, or else behind the first. */
export function Tallies({
  tallies,
  show,
  namespace = "",
  ...table
}: {
  tallies: [Tally, ...Tally[]];
  show?: string;
  namespace?: string;
} & Omit<ComponentProps<typeof ObjectTable>, "objects">) {
  const chosen = tallies.find((tally) => idOf(tally) === show) ?? tallies[0];
  const { items, error } = useLive<EffectiveBinding>(
    collections("effectivebindings", namespace).map((path) => whereAll(path, chosen.fields)),
  );
  const sorted = useMemo(() => worstFirst(items ?? []), [items]);
  return (
    <>
      <div class="stats">
        {tallies.map((tally) => (
          <Stat
            key={tally.label}
            label={tally.label}
            value={tally.value ?? 0}
            tone={tally.tone}
            pressed={tally === chosen}
            onClick={() => refine({ show: idOf(tally) })}
          />
        ))}
      </div>
      {items ? (
        <Card title="Objects">
          {items.length > 0 ? <ObjectTable objects={sorted} {...table} /> : <Empty title="None" />}
        </Card>
      ) : (
        <Unavailable error={error} />
      )}
    </>
  );
}
