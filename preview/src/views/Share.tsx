import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { Button } from "../parts/Button";
import { savePage, shareLink } from "../state/saving";

export function Share() {
  const dialog = useRef<HTMLDialogElement>(null);
  const link = useSignal<string | null>("");
  const copying = useSignal("Copy");

  const open = async () => {
    link.value = await shareLink();
    copying.value = "Copy";
    dialog.current?.showModal();
  };
  const copy = async () => {
    dialog.current?.querySelector("input")?.select();
    try {
      await navigator.clipboard.writeText(link.value ?? "");
      copying.value = "Copied";
    } catch {
      copying.value = "Press Ctrl+C";
    }
  };

  return (
    <>
      <Button class="primary" icon="link" label="Share" onClick={open}>
        Share
      </Button>
      <dialog ref={dialog} aria-labelledby="share-title" closedby="any">
        <header>
          <h2 id="share-title">Share this preview</h2>
          <Button
            class="quiet"
            icon="cross"
            label="Close"
            onClick={() => dialog.current?.close()}
          />
        </header>
        <p>
          Both ways carry the four files, the call and the approvals played so far, with secret
          fields unmasked. Nothing is uploaded.
        </p>
        <h3>As a link</h3>
        {link.value === null ? (
          <p>There is too much here for a link.</p>
        ) : (
          <>
            <p>It opens for anyone who can reach this page’s address.</p>
            <div class="row">
              <input readonly aria-label="Link" value={link.value} />
              <Button class="primary" onClick={copy}>
                {copying}
              </Button>
            </div>
          </>
        )}
        <h3>As a file</h3>
        <p>A copy of this whole page, which opens in a browser with nothing installed.</p>
        <Button icon="save" onClick={savePage}>
          Save the page
        </Button>
      </dialog>
    </>
  );
}
