import type { ComponentChildren } from "preact";

interface Props<Key extends string> {
  label: string;
  /** The id of the element that shows the chosen tab. */
  panel: string;
  tabs: { key: Key; content: ComponentChildren }[];
  chosen: Key;
  choose: (key: Key) => void;
  class?: string;
}

export function Tabs<Key extends string>({
  label,
  panel,
  tabs,
  chosen,
  choose,
  class: style = "tabs",
}: Props<Key>) {
  const onKeyDown = (event: KeyboardEvent) => {
    const at = tabs.findIndex(({ key }) => key === chosen);
    const moves: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      Home: 0,
      End: -1,
    };
    const index = ((moves[event.key] ?? Number.NaN) + tabs.length) % tabs.length;
    const next = tabs[index];
    if (next === undefined) return;
    event.preventDefault();
    choose(next.key);
    ((event.currentTarget as Element).children[index] as HTMLElement).focus();
  };
  return (
    <div class={style} role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {tabs.map(({ key, content }) => (
        <button
          key={key}
          type="button"
          role="tab"
          aria-controls={panel}
          aria-selected={key === chosen}
          tabIndex={key === chosen ? 0 : -1}
          onClick={() => choose(key)}
        >
          {content}
        </button>
      ))}
    </div>
  );
}
