import { useFiles } from "../api/files";

/** Says on every screen that no control plane is behind it. */
export function FilesBanner() {
  const { value } = useFiles();
  return (
    <aside class="banner info files" aria-label="Source">
      <strong>From files{value && `: ${value.name}`}.</strong> This is what Karmada would do with them; nothing is
      applied or running. After an edit, run the command again.
    </aside>
  );
}
