import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { goTo } from "../state/layout";
import { reporting } from "../state/notice";
import type { FileKey } from "../state/workspace";
import { Icon, type IconName } from "./Icon";

interface Props {
  icon?: IconName;
  class?: string;
  /** For a button whose words may be hidden, or say too little by themselves. */
  label?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button({
  icon,
  label,
  children,
  onClick,
  ...rest
}: Props & { onClick: () => unknown }) {
  return (
    <button
      {...rest}
      type="button"
      class={`button ${rest.class ?? ""}`}
      aria-label={label}
      title={label}
      onClick={() => reporting(onClick)}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

export function FileButton({ onFile, ...props }: Props & { onFile: (file: File) => unknown }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...props} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        hidden
        onChange={async ({ currentTarget }) => {
          const [file] = currentTarget.files ?? [];
          if (file) await reporting(() => onFile(file));
          // Otherwise choosing the same file again would be no change.
          currentTarget.value = "";
        }}
      />
    </>
  );
}

export function LineLink({ file, line, column }: { file: FileKey; line: number; column?: number }) {
  return (
    <button type="button" class="line-link" onClick={() => goTo(file, line, column)}>
      line {line}
    </button>
  );
}
