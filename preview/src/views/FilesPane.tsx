import { FileEditor } from "../editor/FileEditor";
import { Button, FileButton } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Paged } from "../parts/Paged";
import { Tabs } from "../parts/Tabs";
import { count, Message, Name } from "../parts/Text";
import { goTo, openFile } from "../state/layout";
import { reporting } from "../state/notice";
import { openFileAs } from "../state/opening";
import { problems } from "../state/problems";
import { reviewed } from "../state/results";
import { saveFile } from "../state/saving";
import { isUnsaved } from "../state/unsaved";
import { FILES, type FileKey, fileName } from "../state/workspace";

const LABELS: Record<FileKey, string> = {
  policy: "Policy",
  tests: "Tests",
  baseline: "Baseline",
  calls: "Calls",
};

export function FilesPane() {
  const file = openFile.value;
  // Before the editor sees it, which would paste the file's text at the cursor.
  const onDropCapture = (event: DragEvent) => {
    const [dropped] = event.dataTransfer?.files ?? [];
    if (dropped === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    reporting(() => openFileAs(file, dropped));
  };
  return (
    <section class="pane files" aria-label="Files" onDropCapture={onDropCapture}>
      <div class="bar">
        <Tabs
          label="Files"
          panel="file"
          chosen={file}
          choose={(key) => {
            openFile.value = key;
          }}
          tabs={FILES.map((key) => ({ key, content: <FileTab file={key} /> }))}
        />
        <FileButton
          class="quiet"
          icon="open"
          label="Open a file"
          onFile={(chosen) => openFileAs(file, chosen)}
        >
          Open
        </FileButton>
        <Button class="quiet" icon="save" label="Save this file" onClick={() => saveFile(file)}>
          Save
        </Button>
      </div>
      <div id="file" role="tabpanel" aria-label={`${LABELS[file]} file`}>
        {FILES.map((key) => (
          <div key={key} hidden={key !== file}>
            <FileEditor file={key} label={LABELS[key]} />
          </div>
        ))}
      </div>
      <Problems file={file} />
    </section>
  );
}

function FileTab({ file }: { file: FileKey }) {
  const { list } = problems[file].value;
  const tone = list.some(({ severity }) => severity === "error") ? "bad" : "wait";
  return (
    <>
      {LABELS[file]}
      {list.length > 0 && <span class={`count ${tone}`}>{list.length}</span>}
    </>
  );
}

function Problems({ file }: { file: FileKey }) {
  const { list } = problems[file].value;
  const errors = list.filter(({ severity }) => severity === "error").length;
  const warnings = list.length - errors;
  const counts = [errors && count(errors, "error"), warnings && count(warnings, "warning")];
  const version = file === "policy" && reviewed.value?.answer.loaded?.version;
  return (
    <footer class="problems">
      <ul aria-label="Problems">
        <Paged items={list}>
          {({ severity, message, code, line, column }) => (
            <li>
              <button type="button" onClick={() => goTo(file, line, column)}>
                <span class={severity === "error" ? "bad" : "wait"}>
                  <Icon name={severity === "error" ? "cross" : "warning"} label={severity} />
                </span>
                <span>
                  <Message>{message}</Message> <code class="faint">{code}</code>
                </span>
                <span class="faint place">
                  {line}:{column}
                </span>
              </button>
            </li>
          )}
        </Paged>
      </ul>
      <p>
        <span class={errors ? "bad" : warnings ? "wait" : "good"}>
          <Icon name={list.length > 0 ? "warning" : "check"} />
          {counts.filter(Boolean).join(", ") || "No problems"}
        </span>
        <FileName file={file} />
        {version && (
          <span title="A hash of the policy’s meaning">version {version.slice(0, 8)}</span>
        )}
      </p>
    </footer>
  );
}

function FileName({ file }: { file: FileKey }) {
  return (
    <span class="file-name">
      <Name>{fileName(file)}</Name>
      {isUnsaved(file) && " (edited)"}
    </span>
  );
}
