import { useEffect, useRef } from "preact/hooks";
import { refine } from "../route";

const distinct = (values: (string | undefined)[]) => [...new Set(values)].filter(Boolean).sort();

export function Search({ value = "" }: { value?: string }) {
  return (
    <input
      type="search"
      aria-label="Search"
      placeholder="Search, or deploy/name (press /)"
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
  onChange = (namespace) => refine({ namespace }),
}: {
  onChange?: (namespace: string) => void;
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
        onChange={(event) => onChange(event.currentTarget.value.trim())}
        // In Firefox, Enter may only close the suggestions.
        onKeyUp={({ key, currentTarget }) =>
          key === "Enter" && currentTarget.value.trim() !== value && onChange(currentTarget.value.trim())
        }
      />
      <datalist id="namespaces">
        {distinct(known).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </label>
  );
}
