import { useEffect, useRef } from "preact/hooks";
import { refine } from "../route";

const distinct = (values: (string | undefined)[]) => [...new Set(values)].filter(Boolean).sort();

export function Search({ value = "" }: { value?: string }) {
  return (
    <input
      type="search"
      aria-label="Search"
      placeholder="Search (press /)"
      value={value}
      onInput={(event) => refine({ search: event.currentTarget.value })}
    />
  );
}

export function Choice({ label, value = "", options }: { label: string; value?: string; options: string[] }) {
  const name = label.toLowerCase();
  return (
    <select aria-label={label} value={value} onChange={(event) => refine({ [name]: event.currentTarget.value })}>
      <option value="">Any {name}</option>
      {distinct([...options, value]).map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </select>
  );
}

/** A text field, since a tenant cannot list namespaces. It is uncontrolled, so that live updates do not undo typing. */
export function NamespaceField({
  value,
  known,
  placeholder = "All",
}: {
  value: string;
  placeholder?: string;
  known: (string | undefined)[];
}) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return (
    <label class="namespace">
      Namespace
      <input
        ref={input}
        list="namespaces"
        placeholder={placeholder}
        spellcheck={false}
        onChange={(event) => refine({ namespace: event.currentTarget.value.trim() })}
      />
      <datalist id="namespaces">
        {distinct(known).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </label>
  );
}

/** Whether the text holds every word of the search. */
export function searcher(search = ""): (text: () => string) => boolean {
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => terms.every((term) => text().toLowerCase().includes(term));
}
