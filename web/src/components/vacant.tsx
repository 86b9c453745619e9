import type { ComponentChildren } from "preact";
import { report } from "../api/client";
import { useAnswer } from "../api/hooks";
import { Empty } from "./basics";
import { lacksNamespace, NoSuchNamespace, Unavailable } from "./status";

/** Stands in for a list with nothing in it. A report tells whether that is for a slip in the namespace's name. */
export function Vacant({
  namespace,
  title,
  children,
}: {
  namespace: string;
  title: string;
  children?: ComponentChildren;
}) {
  const { value, error } = useAnswer(namespace ? report("check", namespace) : undefined);
  if (namespace && !value && !error) return <Unavailable />;
  if (lacksNamespace(error)) return <NoSuchNamespace namespace={namespace} />;
  return <Empty title={title}>{children}</Empty>;
}
