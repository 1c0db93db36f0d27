import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { Button } from "./Button";

const PAGE = 40;

/** The items of a list, a page at a time, so that no list is too long to draw at each keystroke. */
export function Paged<T>({
  items,
  children,
}: {
  items: T[];
  children: (item: T) => ComponentChild;
}) {
  const shown = useSignal(PAGE);
  const showMore = () => {
    shown.value *= 2;
  };
  return (
    <>
      {items.slice(0, shown.value).map(children)}
      {items.length > shown.value && (
        <li class="more">
          <Button class="quiet" onClick={showMore}>
            Show more of the other {(items.length - shown.value).toLocaleString("en")}
          </Button>
        </li>
      )}
    </>
  );
}
