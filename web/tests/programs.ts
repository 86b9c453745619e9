import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export function kubectl(args: string, input?: string): string {
  return execFileSync("kubectl", args.split(" "), { input, encoding: "utf8", stdio: "pipe" }).trim();
}

export const apply = (yaml: string) => kubectl("apply -f -", yaml);

export interface Server {
  url: string;
  stop: () => Promise<void>;
}

/** Runs a program that prints the page's URL. */
export async function serve(program: string, ...args: string[]): Promise<Server> {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill();
    await exited;
  };
  for await (const line of createInterface(child.stdout)) {
    const url = /http:\S+/.exec(line)?.[0];
    if (url) return { url, stop };
  }
  throw new Error(`${program} printed no URL`);
}

/** Causes or ends a fault of the control plane. test/browser/faults.go names them. */
export async function fault(name: string): Promise<void> {
  const response = await fetch(`${process.env.FAULTS_URL}/${name}`, { method: "POST" });
  if (!response.ok) throw new Error(`${name}: ${await response.text()}`);
}

/** Runs some checks while a fault lasts. */
export async function during(begin: string, end: string, checks: () => Promise<void>): Promise<void> {
  await fault(begin);
  try {
    await checks();
  } finally {
    await fault(end);
  }
}
