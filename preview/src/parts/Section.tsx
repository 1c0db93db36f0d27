import type { ComponentChildren } from "preact";
import type { Failure } from "../engine/attempt";
import type { FileKey } from "../state/workspace";
import { LineLink } from "./Button";
import { Icon, type IconName } from "./Icon";
import { Message } from "./Text";

interface SectionProps {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, aside, children }: SectionProps) {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface BannerProps {
  tone: string;
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}

/** The headline of a view. A screen reader says it when it changes. */
export function Banner({ tone, icon, title, children }: BannerProps) {
  return (
    <div class={`banner ${tone}`} role="status">
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <div>
        <h2>{title}</h2>
        {children}
      </div>
    </div>
  );
}

/** Why there is no answer. `file` is where the failure's diagnostics are. */
export function NoAnswer({
  title,
  failure,
  file,
}: {
  title: string;
  failure: Failure;
  file: FileKey;
}) {
  const first = failure.diagnostics.find(({ severity }) => severity === "error");
  return (
    <Banner tone="plain" icon="warning" title={title}>
      <p>
        <Message>{first?.message ?? failure.message}</Message>{" "}
        {first && <LineLink file={file} line={first.line} column={first.column} />}
      </p>
    </Banner>
  );
}

export function Refusal({ failure }: { failure: Failure | undefined }) {
  if (failure === undefined) return null;
  return (
    <p class="note bad" role="alert">
      <span>
        <Message>{failure.message}</Message>{" "}
        {failure.code && <code class="faint">{failure.code}</code>}
      </span>
    </p>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <div class="empty">{children}</div>;
}
