import { readFileSync } from "node:fs";
import { apply, kubectl } from "./programs";

/** Returns the token of a new ServiceAccount that has a ClusterRole. */
export function account(name: string, namespace: string, role: string): string {
  const subjects = [{ kind: "ServiceAccount", name, namespace: "karmada-system" }];
  apply(
    JSON.stringify({
      apiVersion: "v1",
      kind: "List",
      items: [
        { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace: "karmada-system" } },
        {
          apiVersion: "rbac.authorization.k8s.io/v1",
          kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
          metadata: { name, namespace },
          roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
          subjects,
        },
      ],
    }),
  );
  return kubectl(`-n karmada-system create token ${name}`);
}

export default function setup(): void {
  if (!process.env.FAULTS_URL)
    throw new Error("These tests write to the current cluster. Run them with `make web-test`.");
  // Stock's claims stick, so the intended winner must be there, and have claimed, before its rivals come.
  const [namespace, winner, ...rest] = readFileSync(new URL("shop.yaml", import.meta.url), "utf8").split("---\n");
  const isPolicy = (document: string) => document.includes("PropagationPolicy");
  apply([namespace, winner, ...rest.filter((document) => !isPolicy(document))].join("---\n"));
  kubectl("-n shop wait --for=create resourcebinding/storefront-deployment --timeout=2m");
  apply(rest.filter(isPolicy).join("---\n"));
  process.env.ADMIN_TOKEN = account("web-admin", "", "cluster-admin");
  process.env.TENANT_TOKEN = account("web-tenant", "shop", "view");
}
