import type { ComponentChildren } from "preact";
import { collection, where } from "../api/client";
import { useLive } from "../api/hooks";
import type { EffectiveBinding } from "../api/types";
import { href, useRoute } from "../route";
import { Empty } from "./basics";
import { Unavailable } from "./status";

interface Props {
  namespace: string;
  title: string;
  children?: ComponentChildren;
}

/** Stands in for a list with nothing in it, which may be for a slip in the namespace's name. */
export function Vacant(props: Props) {
  return props.namespace ? <VacantNamespace {...props} /> : <Empty title={props.title}>{props.children}</Empty>;
}

/** A user who may not read the Namespace's view is not told whether it exists. */
function VacantNamespace({ namespace, title, children }: Props) {
  const { view } = useRoute();
  const { items, error } = useLive<EffectiveBinding>([
    where(collection("effectivebindings", ""), "metadata.name", `namespace:${namespace}`),
  ]);
  if (!items && !error) return <Unavailable />;
  if (items?.length !== 0) return <Empty title={title}>{children}</Empty>;
  return (
    <Empty title="No such namespace">
      <p>
        There is no namespace {namespace}. <a href={href(view)}>Show all namespaces</a>
      </p>
    </Empty>
  );
}
