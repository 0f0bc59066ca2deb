import type { Shape } from "./shape.ts";

interface Props {
  shape: Shape;
  text: string;
  onChange(text: string): void;
  id: string;
  placeholder?: string;
  "aria-label"?: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

/** The input for one plain value. */
export function Control({ shape, text, onChange, ...shared }: Props) {
  const bound = {
    ...shared,
    value: text,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  switch (shape.type) {
    case "flag":
      return (
        <input
          {...shared}
          type="checkbox"
          checked={text === "true"}
          onChange={({ target }) => onChange(String(target.checked))}
        />
      );
    case "choice":
      return (
        <select {...bound}>
          {shape.options.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      );
    case "number": {
      // A phone's number pad has no letters, and may have no minus sign.
      const inputMode = shape.signed || shape.words.length > 0 ? "text" : "decimal";
      return <input {...bound} inputMode={inputMode} autoComplete="off" autoCapitalize="none" />;
    }
    case "text":
      return shape.long ? (
        <textarea {...bound} rows={1} />
      ) : (
        <input {...bound} spellCheck={false} />
      );
    default:
      return <textarea {...bound} rows={3} spellCheck={false} />;
  }
}
