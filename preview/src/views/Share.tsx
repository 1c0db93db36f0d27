import { useSignal } from "@preact/signals";
import type { Fate } from "gatewright";
import { useRef } from "preact/hooks";
import type { Withheld } from "../engine/sharing";
import { Button } from "../parts/Button";
import { linkTo, prepareSharing, type Sharing, savePage } from "../state/saving";

const ALL_INCLUDED = "Anyone who gets the link or the file can read every secret field.";

function describe({ args_json, tests, calls, snapshot, isSearched }: Withheld): string[] {
  const parts = Object.entries({
    "the call’s arguments": args_json,
    "the tests": tests,
    "the calls": calls,
  });
  const list = (fate: Fate) =>
    new Intl.ListFormat("en-GB").format(
      parts.filter(([, part]) => part?.fate === fate).map(([name]) => name),
    );
  const [masked, leftOut] = [list("masked"), list("left_out")];
  return [
    !isSearched &&
      "The policy does not load or the files are too large, so any field may be secret.",
    masked && `Secret fields are masked in ${masked}.`,
    leftOut && `Left out, since they cannot be searched for secrets: ${leftOut}.`,
    calls?.fate === "lines_left_out" &&
      "Lines of the calls that cannot be read are left out, and the rest are masked.",
    snapshot &&
      "The approvals played so far are left out: they may hold a secret, and cannot be masked.",
  ].filter((sentence): sentence is string => Boolean(sentence));
}

export function Share() {
  const dialog = useRef<HTMLDialogElement>(null);
  const sharing = useSignal<Sharing>();
  const includesSecrets = useSignal(false);
  const copying = useSignal("Copy");
  const { safe = "", whole, withheld } = sharing.value ?? {};
  const fragment = includesSecrets.value && whole ? whole : safe;
  const link = linkTo(fragment);

  const includeSecrets = (isIncluded: boolean) => {
    includesSecrets.value = isIncluded;
    copying.value = "Copy";
  };
  const open = async () => {
    sharing.value = await prepareSharing();
    includeSecrets(false);
    dialog.current?.showModal();
  };
  const copy = async () => {
    dialog.current?.querySelector<HTMLInputElement>("input[readonly]")?.select();
    try {
      await navigator.clipboard.writeText(link ?? "");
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
          Both ways carry the four files, the call and the approvals played so far. Nothing is
          uploaded.
        </p>
        {whole && withheld && (
          <div class="withheld">
            <ul class={`note ${includesSecrets.value ? "wait" : "plain"}`} aria-live="polite">
              {(includesSecrets.value ? [ALL_INCLUDED] : describe(withheld)).map((sentence) => (
                <li key={sentence}>{sentence}</li>
              ))}
            </ul>
            <label class="row">
              <input
                type="checkbox"
                checked={includesSecrets.value}
                onChange={({ currentTarget }) => includeSecrets(currentTarget.checked)}
              />
              Include secret fields
            </label>
          </div>
        )}
        <h3>As a link</h3>
        {link === null ? (
          <p>There is too much here for a link.</p>
        ) : (
          <>
            <p>It opens for anyone who can reach this page’s address.</p>
            <div class="row">
              <input readonly aria-label="Link" value={link} />
              <Button class="primary" onClick={copy}>
                {copying}
              </Button>
            </div>
          </>
        )}
        <h3>As a file</h3>
        <p>A copy of this whole page, which opens in a browser with nothing installed.</p>
        <Button icon="save" onClick={() => savePage(fragment)}>
          Save the page
        </Button>
      </dialog>
    </>
  );
}
