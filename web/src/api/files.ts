// What `kubectl prism ui` serves beside the API when it works on files: see Files in pkg/gateway.
import { useAnswer } from "./hooks";
import { onFiles } from "./login";
import type { PropagationPreviewStatus } from "./types";

/** Which files the page shows, and the revision that they are compared with. */
export const useFiles = () => useAnswer<{ name: string; baseRef?: string }>(onFiles ? "/files/about" : undefined);

/** What the files do against that revision. */
export const useChangeOfFiles = () => useAnswer<PropagationPreviewStatus>("/files/change");
